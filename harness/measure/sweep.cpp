#include "measure/sweep.hpp"

#include "measure/group.hpp"

namespace aesbench {

void run_sweep(std::span<const Case> cases, Bench& bench, const SweepListener& listener) {
  while (!cases.empty()) {
    const std::span<const Case> group = first_group(cases);
    listener.starting(group.front());
    const std::vector<Outcome> outcomes = measure_group(group, bench, listener);
    for (std::size_t i = 0; i < group.size(); ++i) listener.finished(group[i], outcomes[i]);
    cases = cases.subspan(group.size());
  }
}

}  // namespace aesbench
