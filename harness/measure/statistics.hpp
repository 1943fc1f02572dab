#pragma once

#include <optional>
#include <vector>

namespace aesbench {

double median(std::vector<double> samples);

// By nearest rank. Nothing unless a sample lies above that rank: the 99th percentile (990) needs a
// hundred. It reorders the samples.
std::optional<double> at_permille(std::vector<double>& samples, unsigned permille);

struct Interval {
  double low;
  double high;
};

// A 95% interval for the median of positive samples; none for a single one.
std::optional<Interval> median_interval(std::vector<double> samples);

}  // namespace aesbench
