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

void Outcome::flag(const std::string& name, double value) {
  for (Counter& counter : cost.counters) {
    if (counter.name != name) continue;
    if (counter.value == 0) counter.value = value;
    return;
  }
  cost.counters.push_back({name, value, Counter::Kind::level});
}

}  // namespace aesbench
