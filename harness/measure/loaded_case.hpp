#pragma once

#include <span>
#include <vector>

#include "measure/clocked_case.hpp"
#include "queue/polling_loop.hpp"

namespace aesbench {

// A case under an offered load. Each thread has a queue of its own, which lasts from one repetition
// to the next.
class LoadedCase final : public ClockedCase {
 public:
  LoadedCase(const Case& what, Bench& bench);

 private:
  void take_sample(Passes& passes) override;
  void add_figures(Outcome& outcome) const override;

  double time_one_pass_back_to_back(Passes& passes);
  void serve(std::size_t thread, Pass& pass);

  std::vector<PollingLoop> loops_;
  std::uint64_t batch_passes_ = 0;
  std::vector<double> p99_of_samples_;
  Latencies latencies_;
};

// What a case's loops found, once they have served all their passes.
void add_queue_figures(Outcome& outcome, std::span<const PollingLoop> loops,
                       const Latencies& latencies, bool is_saturated);

}  // namespace aesbench
