#include "measure/clocked_case.hpp"

#include <fmt/format.h>

#include "measure/setup.hpp"
#include "measure/statistics.hpp"

namespace aesbench {
namespace {

// A driver may put off compiling, or allocating for a key, until its first launch. That is set-up.
double time_first_launches(Feed& feed, const Case& what, const SeededKeys& keys,
                           const Clock& clock) {
  Pass pass = block_under_each_key(what, keys);
  const double before = clock.wall();
  feed.prepare(pass);
  feed.run(pass, 1);
  return clock.wall() - before;
}

}  // namespace

ClockedCase::ClockedCase(const Case& what, Bench& bench)
    : case_(what),
      bench_(bench),
      options_(bench.options()),
      clock_(bench.clock()),
      conditions_(what, bench.throttle_flags()) {
  for (unsigned thread = 0; thread < what.series->threads; ++thread) {
    const SeededKeys& keys = keys_.emplace_back(what.cipher, what.seed + thread, what.load->keys);
    const double before = clock_.wall();
    feeds_.push_back(open_feed(what, keys));
    setup_seconds_ += clock_.wall() - before;
    if (!what.capabilities().runs_in_caller) {
      setup_seconds_ += time_first_launches(feeds_.back(), what, keys, clock_);
    }
  }
  setup_seconds_ /= what.series->threads;
}

Passes ClockedCase::make_passes(Reference reference) const {
  Passes passes;
  passes.reserve(feeds_.size());
  for (std::size_t thread = 0; thread < feeds_.size(); ++thread) {
    const bool any_memory_suits = case_.capabilities().shares_buffers;
    passes.emplace_back(pass_shape(case_, case_.seed + thread), keys_[thread], reference,
                        any_memory_suits ? Allocate() : feeds_[thread].allocator());
  }
  return passes;
}

bool ClockedCase::wants_more() const {
  return std::ssize(pass_seconds_) < options_.repetitions && spent_seconds_ < bench_.max_seconds();
}

void ClockedCase::repeat(Passes& passes) {
  const double began = clock_.wall();
  restores_input_ = passes[0].needs_restoring();
  take_sample(passes);
  // A wait that returns too soon might not show by the end of a pass.
  if (case_.capabilities().overlaps) feeds_[0].run_and_check(passes[0]);
  spent_seconds_ += clock_.wall() - began;

  const bool was_first = pass_seconds_.size() == 1;
  const bool was_last = !wants_more();
  if (was_last) after_last_sample(passes);
  // This reads all the input again, so it is not done for every repetition.
  if (was_first || was_last) {
    for (const Pass& pass : passes) pass.check_input();
  }
}

Outcome ClockedCase::outcome() const {
  Outcome outcome{.verdict = {},
                  .timing = case_.series->probed->device.timing,
                  .verified_bytes = case_.load->bytes,
                  .samples = pass_seconds_};
  add_figures(outcome);
  outcome.cost.seconds = median(outcome.samples);
  outcome.cost.setup_seconds = setup_seconds_;
  if (std::ssize(outcome.samples) < options_.repetitions) {
    outcome.add_note(fmt::format(
        "stopped after {} of {} repetitions, when its time ran out (in a sweep, raise --max-time)",
        outcome.samples.size(), options_.repetitions));
  }
  if (restores_input_) outcome.add_note("includes copying the ciphertext back for each message");
  conditions_.report(outcome);
  return outcome;
}

}  // namespace aesbench
