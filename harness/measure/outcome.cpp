#include "measure/outcome.hpp"

#include <algorithm>

#include "measure/statistics.hpp"

namespace aesbench {

void Outcome::add_note(const std::string& note) {
  if (note.empty() || verdict.note.find(note) != std::string::npos) return;
  verdict.note += (verdict.note.empty() ? "" : "; ") + note;
}

void Outcome::set_latencies(std::vector<double> seconds) {
  latency_p50_seconds = at_permille(seconds, 500);
  latency_p99_seconds = at_permille(seconds, 990);
  latency_p999_seconds = at_permille(seconds, 999);
}

void Outcome::set_level(const std::string& name, double value) {
  cost.counters.push_back({name, value, Counter::Kind::level});
}

std::optional<double> Outcome::counter(const std::string& name) const {
  const auto found = std::ranges::find(cost.counters, name, &Counter::name);
  return found == cost.counters.end() ? std::nullopt : std::optional(found->value);
}

void Outcome::add_counters_of_cost() {
  if (cost.launch_seconds) cost.counters.push_back({"launch_seconds", *cost.launch_seconds});
  if (cost.copy_seconds) cost.counters.push_back({"copy_seconds", *cost.copy_seconds});
  if (cost.host_seconds) cost.counters.push_back({"host_seconds", *cost.host_seconds});
  if (cost.throttled) set_level("throttled", *cost.throttled);
}

}  // namespace aesbench
