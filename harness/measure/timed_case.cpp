#include "measure/timed_case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>

#include "measure/benchmark_loop.hpp"
#include "measure/statistics.hpp"

namespace aesbench {
namespace {

bool throttled(const Cost& cost) {
  return std::any_of(cost.counters.begin(), cost.counters.end(), [](const Counter& counter) {
    return counter.name == "throttled" && counter.value != 0;
  });
}

double median_counter(const std::vector<Cost>& profiles, const std::string& name) {
  std::vector<double> values;
  for (const Cost& profile : profiles) {
    for (const Counter& counter : profile.counters) {
      if (counter.name == name) values.push_back(counter.value);
    }
  }
  return median(values);
}

// The profile with the median kernel time; but a throttled repetition taints them all.
Cost typical(std::vector<Cost> profiles) {
  if (profiles.empty()) return {};
  std::sort(profiles.begin(), profiles.end(), [](const Cost& one, const Cost& other) {
    return one.kernel_seconds < other.kernel_seconds;
  });
  Cost cost = profiles[profiles.size() / 2];
  for (Counter& counter : cost.counters) {
    if (counter.kind == Counter::Kind::level)
      counter.value = median_counter(profiles, counter.name);
  }
  if (const auto hot = std::find_if(profiles.begin(), profiles.end(), throttled);
      hot != profiles.end()) {
    cost.counters = hot->counters;
    cost.note = hot->note;
  }
  return cost;
}

}  // namespace

TimedCase::TimedCase(const Case& what, const MeasureOptions& options, const Clock& clock)
    : case_(what), options_(options), clock_(clock) {
  for (unsigned thread = 0; thread < what.series->threads; ++thread) {
    const auto key = Workload::key_for(what.cipher, options.seed + thread);
    const double before = clock.wall();
    contexts_.push_back(what.series->probed->target.open(what.cipher, what.direction, key));
    if (!what.series->probed->target.backend->info().on_cpu && what.cipher.streams()) {
      // A driver may put off compiling until the first launch, and that belongs to set-up.
      const GuardedBuffer block(block_bytes);
      fill_random(block.view(), options.seed);
      contexts_.back()->start({});
      contexts_.back()->process(block.data(), block.data(), block_bytes);
    }
    setup_seconds_ += (clock.wall() - before) / what.series->threads;
  }
}

std::vector<Lane> TimedCase::make_lanes(Reference reference) const {
  const bool on_cpu = case_.series->probed->target.backend->info().on_cpu;
  std::vector<Lane> lanes;
  lanes.reserve(contexts_.size());
  for (const auto& context : contexts_) {
    lanes.emplace_back(workload_shape(case_, options_.seed + lanes.size()), reference,
                       on_cpu ? nullptr : context.get());
  }
  return lanes;
}

// From the first thread's start to the last one's end, so threads that merely take turns on a core
// gain nothing.
TimedCase::Elapsed TimedCase::run_together(std::vector<Trial>& trials,
                                           std::uint64_t messages) const {
  std::vector<double> starts(trials.size());
  std::vector<double> ends(trials.size());
  std::vector<std::exception_ptr> failures(trials.size());
  std::atomic<std::size_t> waiting = trials.size();
  const auto work = [&](const std::stop_token& abandoned, std::size_t i) {
    for (--waiting; waiting > 0; std::this_thread::yield()) {
      if (abandoned.stop_requested()) return;
    }
    try {
      starts[i] = clock_.wall();
      trials[i].run(messages);
      ends[i] = clock_.wall();
    } catch (...) {
      failures[i] = std::current_exception();
    }
  };
  const double cpu_before = clock_.cpu();
  {
    std::vector<std::jthread> others;
    for (std::size_t i = 1; i < trials.size(); ++i) others.emplace_back(work, i);
    work({}, 0);
  }
  const double cpu = clock_.cpu() - cpu_before;
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
  return {
      *std::max_element(ends.begin(), ends.end()) - *std::min_element(starts.begin(), starts.end()),
      cpu};
}

// The clock stops before the last message, for the output to be poisoned. So what is compared with
// the reference was written under the timer.
TimedCase::Elapsed TimedCase::run_checked_batch(std::vector<Trial>& trials,
                                                std::uint64_t messages) const {
  Elapsed total;
  for (const std::uint64_t count : {messages - 1, std::uint64_t{1}}) {
    if (count == 0) continue;
    for (Trial& trial : trials) trial.prepare();
    const Elapsed part = run_together(trials, count);
    total = {total.wall + part.wall, total.cpu + part.cpu};
  }
  for (const Trial& trial : trials) trial.check();
  return total;
}

bool TimedCase::wants_more() const {
  const double limit =
      std::max(options_.max_seconds, 4 * options_.repetitions * options_.min_seconds);
  return std::ssize(samples_) < options_.repetitions && spent_seconds_ < limit;
}

bool TimedCase::repeat(const std::vector<Lane>& lanes) {
  if (!wants_more()) return false;
  const double began = clock_.wall();
  std::vector<Trial> trials;
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    trials.emplace_back(*contexts_[i], lanes[i].workload, lanes[i].output,
                        Trial::Options{in_place(*case_.series), rekeys(*case_.series)});
  }
  restores_input_ = trials[0].restores_input_in_loop();

  Elapsed last;
  const Batch batch = [&](std::uint64_t messages) {
    last = run_checked_batch(trials, messages);
    return last.wall;
  };
  if (!samples_.empty()) {
    // The cases that ran since this one's last turn have left the caches in their own state.
    if (messages_ > 1) {
      for (Trial& trial : trials) trial.prepare();
      run_together(trials, (messages_ + 3) / 4);
    }
    run_again(batch, messages_);
  } else {
    // The warm-up. If it alone is past the limit, warmth no longer matters and it is the sample.
    messages_ =
        batch(1) > options_.max_seconds ? 1 : run_until_long_enough(batch, options_.min_seconds);
  }
  if (!(last.wall > 0)) throw Error("the clock did not advance; raise --min-time");
  const auto messages = static_cast<double>(messages_);
  samples_.push_back(last.wall / messages);
  cpu_samples_.push_back(last.cpu / messages / static_cast<double>(lanes.size()));

  // A CPU has no kernel time to find, so it is profiled only where one more message is cheap.
  const bool on_cpu = case_.series->probed->target.backend->info().on_cpu;
  if (case_.cipher.streams() && (!on_cpu || messages_ > 1)) {
    trials[0].prepare();
    profiles_.push_back(trials[0].profile());
    trials[0].check();
  }
  spent_seconds_ += clock_.wall() - began;
  if (samples_.size() == 1 || !wants_more()) {
    for (const Lane& lane : lanes) lane.workload.check_input();
  }
  return true;
}

Outcome TimedCase::outcome() const {
  const ProbedTarget& probed = *case_.series->probed;
  Outcome outcome{{}, probed.device.timing, case_.bytes, messages_, samples_, typical(profiles_)};
  outcome.cost.seconds = median(samples_);
  outcome.cost.cpu_seconds = median(cpu_samples_);
  outcome.cost.setup_seconds = setup_seconds_;
  if (probed.target.backend->info().on_cpu) outcome.cost.kernel_seconds = outcome.cost.seconds;
  outcome.add_note(outcome.cost.note);
  if (std::ssize(samples_) < options_.repetitions) {
    outcome.add_note(fmt::format("stopped after {} of {} repetitions; raise --max-time for more",
                                 samples_.size(), options_.repetitions));
  }
  if (restores_input_) outcome.add_note("includes copying the ciphertext back for each message");
  return outcome;
}

}  // namespace aesbench
