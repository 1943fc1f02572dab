#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace aesbench {

double median(std::vector<double> samples);

// Which of so many sorted samples is that percentile, counting from 1. Nothing unless a sample lies
// above it, so the 99th percentile (990) needs a hundred.
std::optional<std::uint64_t> nearest_rank(std::uint64_t samples, unsigned permille);

// The sample of that rank. It reorders the samples.
std::optional<double> at_permille(std::vector<double>& samples, unsigned permille);

struct Interval {
  double low;
  double high;
};

// A 95% interval for the median of positive samples; none for a single one.
std::optional<Interval> median_interval(std::vector<double> samples);

}  // namespace aesbench
