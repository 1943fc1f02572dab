#include "pass/feed.hpp"

#include <utility>

#include "aesbench/sign_of_life.hpp"

namespace aesbench {
namespace {

// Output is compared only after some passes, but no tag's verdict goes unread.
void check_verdicts(Pass& pass, std::size_t index) {
  const std::optional<std::size_t>& forged = pass.shape().forged;
  const bool holds_forgery = forged && *forged / pass.shape().burst == index;
  const bool has_rejection = !all_authentic(pass.burst(index).authentic);
  if (has_rejection == holds_forgery) return;
  throw WrongOutput(holds_forgery ? "accepted a forged tag" : "rejected a valid tag");
}

// A pass of short messages may take an engine longer than the time limit, which is for one that
// hangs.
void show_life_now_and_then(std::size_t burst_index) {
  if (burst_index % 16 == 15) give_sign_of_life();
}

// The usual case, with nothing in the loop that would show beside 20 ns of work.
void run_one_at_a_time(BurstContext& context, Pass& pass, std::uint64_t passes) {
  const std::size_t bursts = pass.shape().bursts();
  const bool checks_tags = pass.checks_tags();
  for (; passes > 0; --passes) {
    for (std::size_t index = 0; index < bursts; ++index) {
      context.run(pass.burst(index));
      if (checks_tags) check_verdicts(pass, index);
      show_life_now_and_then(index);
    }
  }
}

}  // namespace

// Calls begin(index, burst) just before a burst is submitted, and end(index) just after its wait.
template <typename Begin, typename End>
void Feed::run_bursts(Pass& pass, std::uint64_t passes, Begin begin, End end) {
  BurstContext& context = *context_;
  const std::size_t bursts = pass.shape().bursts();
  const bool checks_tags = pass.checks_tags();
  const bool chained = chains(pass);

  const auto submit_burst = [&](std::size_t index) {
    Burst burst = pass.burst(index);
    if (chained) burst.continues = std::exchange(continues_, true);
    begin(index, burst);
    submit(pass, burst);
  };
  for (; passes > 0; --passes) {
    std::size_t submitted = 0;
    for (std::size_t oldest = 0; oldest < bursts; ++oldest) {
      while (submitted < bursts && submitted - oldest < depth_) submit_burst(submitted++);
      context.wait();
      show_life_now_and_then(oldest);
      try {
        end(oldest);
        if (checks_tags) check_verdicts(pass, oldest);
      } catch (...) {
        // The others still point into the pass.
        while (++oldest < submitted) context.wait();
        throw;
      }
    }
  }
}

void Feed::submit(const Pass& pass, const Burst& burst) {
  if (pass.needs_restoring()) {
    for (const KeyedMessage& keyed : burst.messages) pass.restore(keyed.message);
  }
  rekeys_ ? submit_with_new_keys(pass, burst) : context_->submit(burst);
}

// Like a submit(), it leaves one wait() to follow.
void Feed::submit_with_new_keys(const Pass& pass, const Burst& burst) {
  if (pass.shape().is_plain_size) {
    context_->rekey(pass.keys()[0]);
    return context_->submit(burst);
  }
  for (std::size_t i = 0; i < burst.messages.size(); ++i) {
    if (i > 0) context_->wait();
    context_->rekey(pass.keys()[burst.messages[i].key]);
    under_new_key_.message = burst.messages[i].message;
    context_->submit(
        {{&under_new_key_, 1}, burst.authentic.subspan(i, 1), i == 0 ? burst.cost : nullptr});
  }
}

// Whether each run goes on from the last one's chain, as in `openssl speed`.
bool Feed::chains(const Pass& pass) const {
  const PassShape& shape = pass.shape();
  return shape.is_plain_size && !rekeys_ && shape.cipher.streams() &&
         shape.messages[0].bytes % block_bytes == 0;
}

void Feed::prepare(Pass& pass) {
  pass.prepare();
  continues_ = false;
}

void Feed::run(Pass& pass, std::uint64_t passes) {
  if (depth_ > 1 || rekeys_ || pass.needs_restoring()) {
    return run_bursts(
        pass, passes, [](std::size_t, Burst&) {}, [](std::size_t) {});
  }
  if (pass.messages().size() > 1) return run_one_at_a_time(*context_, pass, passes);
  Burst burst = pass.burst(0);
  burst.continues = std::exchange(continues_, chains(pass));
  context_->repeat(burst, passes, chains(pass));
  check_verdicts(pass, 0);
}

void Feed::time_bursts(Pass& pass, const Clock& clock, std::vector<double>& seconds) {
  seconds.resize(seconds.size() + pass.shape().bursts());
  const std::span own = std::span(seconds).last(pass.shape().bursts());
  run_bursts(
      pass, 1, [&](std::size_t index, Burst&) { own[index] = clock.wall(); },
      [&](std::size_t index) { own[index] = clock.wall() - own[index]; });
}

void Feed::run_and_check(Pass& pass, const TakeCost& take_cost) {
  prepare(pass);
  std::vector<Cost> costs(depth_);
  std::vector<double> submitted_at(depth_);
  const ModelClock* const clock = overlapping_clock();
  const auto ask_for_cost = [&](std::size_t index, Burst& burst) {
    if (take_cost) burst.cost = &(costs[index % depth_] = {});
    if (clock != nullptr) submitted_at[index % depth_] = clock->elapsed();
  };
  run_bursts(pass, 1, ask_for_cost, [&](std::size_t index) {
    pass.check_messages(pass.shape().start_of_burst(index), pass.shape().start_of_burst(index + 1));
    if (!take_cost) return;
    Cost& cost = costs[index % depth_];
    if (clock != nullptr) cost.seconds = clock->elapsed() - submitted_at[index % depth_];
    take_cost(cost);
  });
  pass.check();
}

Allocate Feed::allocator() const {
  return [&context = *context_](std::size_t bytes) { return context.allocate(bytes); };
}

}  // namespace aesbench
