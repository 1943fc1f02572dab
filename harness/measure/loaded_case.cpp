#include "measure/loaded_case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "measure/setup.hpp"
#include "measure/statistics.hpp"

namespace aesbench {

LoadedCase::LoadedCase(const Case& what, Bench& bench) : ClockedCase(what, bench) {
  if (const double seconds = offered_pass_seconds(what); seconds > bench.max_seconds()) {
    throw Unsupported(
        fmt::format("at this rate one pass takes {:.0f} s, which is too long; lower --messages, or "
                    "raise --rate or --max-time",
                    std::ceil(seconds)));
  }
  loops_.reserve(feeds_.size());
  for (std::size_t thread = 0; thread < feeds_.size(); ++thread) {
    loops_.emplace_back(feeds_[thread], arrivals_of(what, what.seed + thread), &clock_);
  }
}

// The best of two, since the first is cold.
double LoadedCase::time_one_pass_back_to_back(Passes& passes) {
  const auto time_it = [&] {
    for (std::size_t i = 0; i < passes.size(); ++i) feeds_[i].prepare(passes[i]);
    const auto run = [&](std::size_t thread) { feeds_[thread].run(passes[thread], 1); };
    return run_together(passes.size(), bench_.chosen_cpus(), clock_, run).wall;
  };
  const double first = time_it();
  return std::min(first, time_it());
}

// As in a TimedCase, the loop's time stands still while the last pass's output is poisoned.
void LoadedCase::serve(std::size_t thread, Pass& pass) {
  Feed& feed = feeds_[thread];
  feed.prepare(pass);
  feed.run(pass, 1);  // the cases that ran meanwhile have left the caches in their own state
  loops_[thread].serve(pass, batch_passes_ - 1);
  feed.prepare(pass);
  loops_[thread].serve(pass, 1);
}

void LoadedCase::take_sample(Passes& passes) {
  if (pass_seconds_.empty()) {
    const double pass_seconds =
        std::max(offered_pass_seconds(case_), time_one_pass_back_to_back(passes));
    batch_passes_ = static_cast<std::uint64_t>(std::ceil(options_.min_seconds / pass_seconds));
  }
  std::vector<double> began;
  began.reserve(loops_.size());
  for (const PollingLoop& loop : loops_) began.push_back(loop.seconds());
  const Elapsed elapsed = run_together(passes.size(), bench_.chosen_cpus(), clock_,
                                       [&](std::size_t thread) { serve(thread, passes[thread]); });
  for (const Pass& pass : passes) pass.check();
  conditions_.observe(elapsed, bench_.throttle_flags());

  double seconds = 0;
  Latencies latest;
  for (std::size_t thread = 0; thread < loops_.size(); ++thread) {
    seconds += loops_[thread].seconds() - began[thread];
    latest += loops_[thread].latencies();
    loops_[thread].latencies().clear();
  }
  pass_seconds_.push_back(seconds / static_cast<double>(batch_passes_ * loops_.size()));
  latencies_ += latest;
  if (const std::optional<double> p99 = latest.at_permille(990)) p99_of_samples_.push_back(*p99);
}

void LoadedCase::add_figures(Outcome& outcome) const {
  outcome.passes = batch_passes_;
  add_queue_figures(outcome, loops_, latencies_,
                    std::ranges::any_of(loops_, &PollingLoop::is_saturated));
  if (outcome.latency_p99_seconds && !p99_of_samples_.empty()) {
    outcome.set_level("latency_p99_typical_seconds", median(p99_of_samples_));
  }
}

void add_queue_figures(Outcome& outcome, std::span<const PollingLoop> loops,
                       const Latencies& latencies, bool is_saturated) {
  double seconds = 0;
  double idle_seconds = 0;
  double bursts = 0;
  double messages = 0;
  for (const PollingLoop& loop : loops) {
    seconds += loop.seconds();
    idle_seconds += loop.idle_seconds();
    bursts += static_cast<double>(loop.bursts());
    messages += static_cast<double>(loop.messages());
  }
  outcome.set_level("mean_burst", messages / bursts);
  outcome.set_level("busy_share", 1 - idle_seconds / seconds);
  if (is_saturated) return outcome.flag("saturated");
  outcome.set_level("latency_mean_seconds", latencies.mean());
  outcome.latency_p50_seconds = latencies.at_permille(500);
  outcome.latency_p99_seconds = latencies.at_permille(990);
  outcome.latency_p999_seconds = latencies.at_permille(999);
}

}  // namespace aesbench
