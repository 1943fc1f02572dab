#pragma once

#include <algorithm>
#include <vector>

namespace aesbench {

// Workload::recorded_gaps, from times in seconds. None if the times are all the same. A tool may
// write one interface's or CPU's records after another's, so the times may be in any order.
inline std::vector<float> gaps_between(std::vector<double> times) {
  std::ranges::sort(times);
  if (times.empty() || times.front() == times.back()) return {};
  std::vector<float> gaps(times.size());
  for (std::size_t i = 1; i < times.size(); ++i) {
    gaps[i] = static_cast<float>(times[i] - times[i - 1]);
  }
  const double span = times.back() - times.front();
  gaps[0] = static_cast<float>(span / static_cast<double>(times.size() - 1));
  return gaps;
}

}  // namespace aesbench
