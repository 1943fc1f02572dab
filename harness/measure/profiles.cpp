#include "measure/profiles.hpp"

#include <algorithm>

#include "measure/statistics.hpp"

namespace aesbench {
namespace {

double median_counter(const std::vector<Cost>& profiles, const std::string& name) {
  std::vector<double> values;
  for (const Cost& profile : profiles) {
    for (const Counter& counter : profile.counters) {
      if (counter.name == name) values.push_back(counter.value);
    }
  }
  return median(values);
}

}  // namespace

bool is_throttled(const Cost& cost) { return cost.throttled.value_or(0) != 0; }

Cost typical_profile(std::vector<Cost> profiles) {
  if (profiles.empty()) return {};
  std::sort(profiles.begin(), profiles.end(), [](const Cost& one, const Cost& other) {
    return one.kernel_seconds < other.kernel_seconds;
  });
  Cost cost = profiles[profiles.size() / 2];
  for (Counter& counter : cost.counters) {
    if (counter.kind == Counter::Kind::level)
      counter.value = median_counter(profiles, counter.name);
  }
  if (const auto hot = std::find_if(profiles.begin(), profiles.end(), is_throttled);
      hot != profiles.end()) {
    cost.counters = hot->counters;
    cost.throttled = hot->throttled;
    cost.note = hot->note;
  }
  return cost;
}

}  // namespace aesbench
