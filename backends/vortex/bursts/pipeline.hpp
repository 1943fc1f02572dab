// Takes the bursts in flight through the device, and keeps the modelled host's time.
//
// Vortex's card takes one command at a time, and its runtime waits for each transfer. So nothing
// crosses the link while a kernel runs. Meanwhile the host copies the next burst into its tapes.
#pragma once

#include <deque>

#include "vortex/bursts/job.hpp"

namespace aesbench::vortex {

// Its calls mean what BurstContext's do.
class Pipeline {
 public:
  Pipeline(const LaunchSetup& setup, const KeyTable& keys) : setup_(setup), keys_(keys) {}

  void submit(const Burst& burst);
  bool is_ready();
  void wait();

  ModelClock& clock() { return clock_; }

  // Goes into each burst's cost.
  void set_setup_seconds(double seconds) { setup_seconds_ = seconds; }

 private:
  struct InFlight {
    Job job;
    Cost* cost = nullptr;
    double submitted_at = 0;
    Bill bill = {};
  };

  template <typename Steps>
  void or_drop_all(Steps steps);

  bool kernel_has_ended() const { return clock_.now() >= kernel_ends_at_; }
  void prepare(InFlight& burst);
  void prepare_the_next_in_line();
  void start_the_oldest();
  void collect_the_oldest();
  void copy(InFlight& burst, std::size_t bytes);

  LaunchSetup setup_;
  const KeyTable& keys_;
  double setup_seconds_ = 0;
  ModelClock clock_;
  // Between calls, a launch of the first is on the device.
  std::deque<InFlight> in_flight_;
  double kernel_ends_at_ = 0;
};

}  // namespace aesbench::vortex
