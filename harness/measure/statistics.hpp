#pragma once

#include <optional>
#include <vector>

namespace aesbench {

double median(std::vector<double> samples);

struct Interval {
  double low;
  double high;
};

// A 95% interval for the median of positive samples; none for a single one.
std::optional<Interval> median_interval(std::vector<double> samples);

}  // namespace aesbench
