#pragma once

#include <vector>

#include "measure/clocked_case.hpp"

namespace aesbench {

// A case whose bursts run back to back.
class TimedCase final : public ClockedCase {
 public:
  TimedCase(const Case& what, Bench& bench);

 private:
  // A sample of the rate, then latencies and the kernel's time.
  void take_sample(Passes& passes) override;
  void after_last_sample(Passes& passes) override { measure_energy(passes); }
  void add_figures(Outcome& outcome) const override;

  // Runs a thread's pass so many times.
  using Work = std::function<void(std::size_t thread, std::uint64_t times)>;

  // What a repetition found besides its time, for one pass.
  struct Sample {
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

  std::vector<int> backend_threads_;
  std::uint64_t batch_passes_ = 0;
  double batch_seconds_ = 0;  // what that batch is meant to last, at the least
  double core_hz_ = 0;        // just after the last checked run

  std::vector<Sample> samples_;
  std::vector<double> burst_seconds_;
  std::vector<Cost> profiles_;
  std::optional<Energy> energy_;
};

}  // namespace aesbench
