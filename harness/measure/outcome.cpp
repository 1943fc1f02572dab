#include "measure/outcome.hpp"

#include <algorithm>

#include "measure/statistics.hpp"

namespace aesbench {

void Outcome::add_note(const std::string& note) {
  if (note.empty() || verdict.note.find(note) != std::string::npos) return;
  verdict.note += (verdict.note.empty() ? "" : "; ") + note;
}

void Outcome::set_latencies(std::vector<double> seconds) {
  latency_p50_seconds = percentile(seconds, 50);
  latency_p99_seconds = percentile(seconds, 99);
}

void Outcome::flag(const std::string& name) {
  cost.counters.push_back({name, 1, Counter::Kind::level});
}

void Outcome::add_counters_of_cost() {
  if (cost.launch_seconds) cost.counters.push_back({"launch_seconds", *cost.launch_seconds});
  if (cost.copy_seconds) cost.counters.push_back({"copy_seconds", *cost.copy_seconds});
  if (cost.throttled) {
    cost.counters.push_back(
        {"throttled", static_cast<double>(*cost.throttled), Counter::Kind::level});
  }
}

}  // namespace aesbench
