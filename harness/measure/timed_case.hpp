#pragma once

#include <memory>
#include <vector>

#include "check/trial.hpp"
#include "measure/clock.hpp"
#include "measure/outcome.hpp"

namespace aesbench {

// The buffers of one thread. Cases that take turns share them.
struct Lane {
  Lane(const WorkloadShape& shape, Reference reference, Context* context)
      : workload(shape, reference, context), output(shape.bytes, context) {}

  Workload workload;
  GuardedBuffer output;
};

// A case under a real clock, advanced one repetition at a time. Every method may throw.
class TimedCase {
 public:
  // Opens a context for each thread.
  TimedCase(const Case& what, const MeasureOptions& options, const Clock& clock);

  // Makes buffers that suit this case's device. They may not outlive it.
  std::vector<Lane> make_lanes(Reference reference) const;

  // Adds one sample, unless there are enough. Returns whether it ran anything.
  bool repeat(const std::vector<Lane>& lanes);

  Outcome outcome() const;

 private:
  struct Elapsed {
    double wall = 0;
    double cpu = 0;
  };

  Elapsed run_together(std::vector<Trial>& trials, std::uint64_t messages) const;
  Elapsed run_checked_batch(std::vector<Trial>& trials, std::uint64_t messages) const;
  bool wants_more() const;

  Case case_;
  const MeasureOptions& options_;
  const Clock& clock_;
  std::vector<std::unique_ptr<Context>> contexts_;
  double setup_seconds_ = 0;
  double spent_seconds_ = 0;
  std::uint64_t messages_ = 0;
  bool restores_input_ = false;
  std::vector<double> samples_;
  std::vector<double> cpu_samples_;
  std::vector<Cost> profiles_;
};

}  // namespace aesbench
