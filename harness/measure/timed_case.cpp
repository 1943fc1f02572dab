#include "measure/timed_case.hpp"

#include <algorithm>
#include <cmath>

#include "aesbench/sign_of_life.hpp"
#include "measure/benchmark_loop.hpp"
#include "measure/profiles.hpp"
#include "measure/statistics.hpp"
#include "system/process.hpp"

namespace aesbench {
namespace {

// A batch lasts this many times as long as it takes just to start its threads.
constexpr double batch_over_start_up = 50;

// Bursts to time for their latency, in each repetition and in all.
constexpr std::uint64_t bursts_in_a_repetition = 2'000;
constexpr std::size_t enough_bursts = 200'000;

}  // namespace

TimedCase::TimedCase(const Case& what, Bench& bench) : ClockedCase(what, bench) {
  // Its keys are open, so a backend that polls its device has started those threads by now.
  if (what.capabilities().overlaps) backend_threads_ = other_threads();
}

TimedCase::Work TimedCase::plain_work(Passes& passes) {
  return
      [&](std::size_t thread, std::uint64_t times) { feeds_[thread].run(passes[thread], times); };
}

Elapsed TimedCase::run_unchecked(Passes& passes, std::uint64_t times, const Work& work) {
  for (std::size_t i = 0; i < passes.size(); ++i) feeds_[i].prepare(passes[i]);
  give_sign_of_life();
  return run_together(
      passes.size(), bench_.chosen_cpus(), clock_, [&](std::size_t thread) { work(thread, times); },
      backend_threads_);
}

// The clock stops before the last pass, for the output to be poisoned. So what is compared with the
// reference was written under the timer.
Elapsed TimedCase::run_checked(Passes& passes, std::uint64_t times, const Work& work) {
  Elapsed total;
  if (times > 1) total += run_unchecked(passes, times - 1, work);
  total += run_unchecked(passes, 1, work);
  // At once, while the core is still at the rate that it chose for this work.
  if (case_.capabilities().runs_in_caller) core_hz_ = clock_.core_hz();
  for (const Pass& pass : passes) pass.check();
  return total;
}

double TimedCase::least_batch_seconds(std::size_t threads) const {
  if (threads == 1) return options_.min_seconds;
  const auto do_nothing = [](std::size_t) {};
  const double start_up = run_together(threads, bench_.chosen_cpus(), clock_, do_nothing).wall;
  const double hides_start_up = std::min(batch_over_start_up * start_up, bench_.max_seconds() / 4);
  return std::max(options_.min_seconds, hides_start_up);
}

// Grows the batch until it is long enough, and gives that last run.
Elapsed TimedCase::find_batch(Passes& passes) {
  batch_passes_ = 1;
  batch_seconds_ = options_.min_seconds;
  Elapsed last = run_checked(passes, 1, plain_work(passes));
  // That was the warm-up. If it alone is past the limit, warmth no longer matters.
  if (last.wall > bench_.max_seconds()) return last;

  batch_seconds_ = least_batch_seconds(passes.size());
  // A batch is judged at the best pace seen, so that a run that was held up does not end the
  // search.
  double best_pace = last.wall;
  batch_passes_ = run_until_long_enough(
      [&](std::uint64_t times) {
        last = run_checked(passes, times, plain_work(passes));
        best_pace = std::min(best_pace, last.wall / static_cast<double>(times));
        return best_pace > 0 ? best_pace * static_cast<double>(times) : last.wall;
      },
      batch_seconds_);
  batch_seconds_ = std::min(batch_seconds_, last.wall);
  return last;
}

Elapsed TimedCase::run_batch(Passes& passes) {
  // The cases that ran since this one's last turn have left the caches in their own state.
  if (batch_passes_ > 1) run_unchecked(passes, quarter_batch(), plain_work(passes));
  Elapsed last;
  run_again(
      [&](std::uint64_t times) {
        last = run_checked(passes, times, plain_work(passes));
        return last.wall;
      },
      batch_passes_);
  return last;
}

void TimedCase::record_sample(const Elapsed& batch) {
  if (!(batch.wall > 0)) throw Error("the clock did not advance; raise --min-time");
  const auto times = static_cast<double>(batch_passes_);
  pass_seconds_.push_back(batch.wall / times);
  Sample sample{.cpu_seconds = batch.cpu / times / static_cast<double>(feeds_.size()),
                .counted_cycles = {},
                .estimated_cycles = batch.first_busy * core_hz_ / times,
                .core_hz = core_hz_};
  if (batch.first_cycles > 0) sample.counted_cycles = *batch.first_cycles / times;
  samples_.push_back(sample);
  conditions_.observe(batch, bench_.throttle_flags());
}

// In a run of its own, so that reading the clock at each burst does not lower the rate.
void TimedCase::time_latencies(Passes& passes) {
  const std::size_t bursts = passes[0].shape().bursts();
  const double pass_seconds = pass_seconds_.back();
  const bool sample_was_one_burst = bursts == 1 && batch_passes_ == 1 && passes.size() == 1;
  if (sample_was_one_burst) {
    burst_seconds_.push_back(pass_seconds);
    return;
  }
  if (burst_seconds_.size() >= enough_bursts || pass_seconds > bench_.max_seconds()) return;

  const std::uint64_t passes_for_enough = (bursts_in_a_repetition + bursts - 1) / bursts;
  const std::uint64_t times = std::min(quarter_batch(), passes_for_enough);
  std::vector<std::vector<double>> seconds(passes.size());
  for (std::vector<double>& own : seconds) own.reserve(times * bursts);
  run_checked(passes, times, [&](std::size_t thread, std::uint64_t left) {
    for (; left > 0; --left) feeds_[thread].time_bursts(passes[thread], clock_, seconds[thread]);
  });
  for (const std::vector<double>& own : seconds) {
    burst_seconds_.insert(burst_seconds_.end(), own.begin(), own.end());
  }
}

void TimedCase::profile(Pass& pass) {
  // A CPU has no kernel time to find, so it is profiled only where one more pass is cheap.
  if (case_.capabilities().runs_in_caller && batch_passes_ == 1) return;
  CostSum costs;
  const Cost observed = feeds_[0].context().observe(
      [&] { feeds_[0].run_and_check(pass, [&](const Cost& cost) { costs.add(cost); }); });
  Cost& total = profiles_.emplace_back(costs.total());
  total.counters.insert(total.counters.end(), observed.counters.begin(), observed.counters.end());
  if (!observed.note.empty()) total.note += (total.note.empty() ? "" : "; ") + observed.note;
}

// In a run of its own too, since an energy counter moves in steps far longer than a batch.
void TimedCase::measure_energy(Passes& passes) {
  const double pass_seconds = median(pass_seconds_);
  if (case_.series->probed->device.timing != Timing::measured) return;
  const std::shared_ptr<EnergyMeter> meter = bench_.meter_for(*case_.series->probed);
  if (!meter || pass_seconds > bench_.max_seconds()) return;
  const std::optional<double> idle_watts = bench_.idle_watts(*meter);

  const auto times = static_cast<std::uint64_t>(std::ceil(meter->least_seconds() / pass_seconds));
  const Work work = plain_work(passes);
  for (std::size_t i = 0; i < passes.size(); ++i) feeds_[i].prepare(passes[i]);
  const std::optional<double> joules = meter->joules_during([&] {
    run_together(passes.size(), bench_.chosen_cpus(), clock_,
                 [&](std::size_t thread) { work(thread, times); });
  });
  // Some virtual machines have a counter that never moves.
  if (!(joules > 0) || !idle_watts) return;
  energy_ = {*joules / static_cast<double>(times * passes.size()), meter->name(), *idle_watts};
}

// Runs the batch whose time becomes the next sample. The first is the last run of the search.
Elapsed TimedCase::time_next_batch(Passes& passes) {
  if (samples_.empty()) return find_batch(passes);
  const Elapsed batch = run_batch(passes);
  // The machine was slow all through the search, so the samples so far are of that spell.
  const bool search_was_misled = batch.wall < batch_seconds_ / 3;
  if (!search_was_misled) return batch;
  forget_samples();
  return find_batch(passes);
}

void TimedCase::forget_samples() {
  pass_seconds_.clear();
  samples_.clear();
  burst_seconds_.clear();
  profiles_.clear();
  conditions_ = Conditions(case_, bench_.throttle_flags());
}

void TimedCase::take_sample(Passes& passes) {
  record_sample(time_next_batch(passes));
  time_latencies(passes);
  profile(passes[0]);
}

std::vector<double> TimedCase::each(double Sample::*figure) const {
  std::vector<double> figures;
  figures.reserve(samples_.size());
  for (const Sample& sample : samples_) figures.push_back(sample.*figure);
  return figures;
}

std::optional<CyclesPerByte> TimedCase::cycles_per_byte(const Cost& cost) const {
  using enum CyclesPerByte::Source;
  const auto per_byte = [&](double cycles, CyclesPerByte::Source source) {
    return CyclesPerByte{cycles / static_cast<double>(case_.load->bytes), source};
  };
  if (case_.series->probed->device.timing != Timing::measured) return std::nullopt;
  if (!case_.capabilities().runs_in_caller) {
    if (cost.cycles) return per_byte(static_cast<double>(*cost.cycles), counter);
    if (!cost.kernel_seconds || !cost.clock_hz) return std::nullopt;
    return per_byte(*cost.kernel_seconds * *cost.clock_hz, estimated);
  }
  std::vector<double> counted;
  for (const Sample& sample : samples_) {
    if (sample.counted_cycles) counted.push_back(*sample.counted_cycles);
  }
  // A batch that strayed onto another kind of core has no count.
  if (2 * counted.size() > samples_.size()) return per_byte(median(counted), counter);
  return per_byte(median(each(&Sample::estimated_cycles)), estimated);
}

void TimedCase::add_figures(Outcome& outcome) const {
  outcome.passes = batch_passes_;
  outcome.energy = energy_;
  outcome.set_latencies(burst_seconds_);
  Cost& cost = outcome.cost = typical_profile(profiles_);
  cost.cpu_seconds = median(each(&Sample::cpu_seconds));
  outcome.cycles_per_byte = cycles_per_byte(cost);
  if (case_.capabilities().runs_in_caller) {
    cost.kernel_seconds = median(pass_seconds_);
    if (outcome.cycles_per_byte) cost.clock_hz = median(each(&Sample::core_hz));
  }
  outcome.add_note(cost.note);
}

}  // namespace aesbench
