#pragma once

#include <memory>
#include <vector>

#include "measure/bench.hpp"
#include "measure/conditions.hpp"
#include "pass/feed.hpp"

namespace aesbench {

// A pass for each thread. Cases that take turns share them.
using Passes = std::vector<Pass>;

// A case under a real clock, advanced one repetition at a time. Every method may throw.
class TimedCase {
 public:
  // Opens the keys for each thread.
  TimedCase(const Case& what, Bench& bench);

  // Makes buffers that suit this case's device. They may not outlive it.
  Passes make_passes(Reference reference) const;

  // Until there are --repetitions samples, or --max-time is spent.
  bool wants_more() const;

  // One repetition: a sample of the rate, then latencies and the kernel's time.
  void repeat(Passes& passes);

  Outcome outcome() const;

 private:
  // Runs a thread's pass so many times.
  using Work = std::function<void(std::size_t thread, std::uint64_t times)>;

  // For one pass.
  struct Sample {
    double seconds = 0;
    double cpu_seconds = 0;
    std::optional<double> counted_cycles;
    double estimated_cycles = 0;
    double core_hz = 0;
  };

  Work plain_work(Passes& passes);
  Elapsed run_unchecked(Passes& passes, std::uint64_t times, const Work& work);
  Elapsed run_checked(Passes& passes, std::uint64_t times, const Work& work);

  // A batch is the passes that one sample times together.
  double least_batch_seconds(std::size_t threads) const;
  std::uint64_t quarter_batch() const { return (batch_passes_ + 3) / 4; }
  Elapsed find_batch(Passes& passes);
  Elapsed run_batch(Passes& passes);
  Elapsed time_next_batch(Passes& passes);

  void record_sample(const Elapsed& batch);
  void forget_samples();
  void time_latencies(Passes& passes);
  void profile(Pass& pass);
  void measure_energy(Passes& passes);

  std::vector<double> each(double Sample::*figure) const;
  std::optional<CyclesPerByte> cycles_per_byte(const Cost& cost) const;

  Case case_;
  Bench& bench_;
  const MeasureOptions& options_;
  const Clock& clock_;
  std::vector<SeededKeys> keys_;  // these and the feeds are one for each thread
  std::vector<Feed> feeds_;
  std::vector<int> pollers_;  // threads that may work for the backend
  double setup_seconds_ = 0;
  double spent_seconds_ = 0;
  bool restores_input_ = false;

  std::uint64_t batch_passes_ = 0;
  double batch_seconds_ = 0;  // what that batch is meant to last, at the least
  double core_hz_ = 0;        // just after the last checked run

  std::vector<Sample> samples_;
  std::vector<double> burst_seconds_;
  std::vector<Cost> profiles_;
  std::optional<Energy> energy_;
  Conditions conditions_;
};

}  // namespace aesbench
