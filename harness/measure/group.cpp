#include "measure/group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "api/suspect.hpp"
#include "api/text.hpp"
#include "measure/loaded_case.hpp"
#include "measure/screen.hpp"
#include "measure/setup.hpp"
#include "measure/simulated.hpp"
#include "measure/timed_case.hpp"
#include "plan/user_files.hpp"

namespace aesbench {
namespace {

// Cases that take turns have their keys open together, and an engine may hold only a few.
bool can_take_turns(const Case& what) {
  return what.capabilities().shares_buffers &&
         what.series->probed->device.kind != DeviceKind::engine;
}

bool can_share_buffers(const Case& one, const Case& other) {
  return can_take_turns(one) && can_take_turns(other) && one.same_line(other) &&
         one.series->threads == other.series->threads &&
         one.series->message.given() == other.series->message.given();
}

// What holds for a case whatever its figures are.
void add_standing_notes(const Case& what, Outcome& outcome) {
  const Load& load = *what.load;
  if (load.burst > load.messages) {
    outcome.add_note(fmt::format("the one burst has only {}, so raise --messages to fill it",
                                 counted(load.messages, "message")));
  }
  const std::uint64_t bursts = load.bursts();
  if (bursts < what.series->depth) {
    outcome.add_note(fmt::format("a pass has only {} to keep in flight", counted(bursts, "burst")));
  }
  if (!load.is_plain()) outcome.add_note(load.workload->note);
  if (!load.is_plain() && load.workload->is_disk_trace()) {
    const std::size_t in_pass = starts_of_requests(*load.workload, load.messages).size();
    if (const std::size_t all = load.workload->requests.size(); in_pass < all) {
      outcome.add_note(fmt::format("the pass has the first {} of {} requests", in_pass, all));
    }
  }
  outcome.add_note(what.series->probed->device.note);
}

struct Member {
  const Case* what = nullptr;
  Outcome outcome;
  std::unique_ptr<ClockedCase> timed;  // null for a model, which needs no repetitions

  bool is_ok() const { return outcome.verdict.status == Status::ok; }
  bool wants_a_turn() const { return is_ok() && timed && timed->wants_more(); }
};

class Group {
 public:
  Group(std::span<const Case> cases, Bench& bench, const SweepListener& listener)
      : bench_(bench), listener_(listener) {
    members_.reserve(cases.size());
    for (const Case& what : cases) members_.push_back({&what, {screen(what)}, nullptr});
  }

  std::vector<Outcome> measure() {
    for (Member& member : members_) attempt(&Group::begin, member);
    take_turns();
    for (Member& member : members_) attempt(&Group::conclude, member);
    close_keys();

    std::vector<Outcome> outcomes;
    outcomes.reserve(members_.size());
    for (Member& member : members_) outcomes.push_back(std::move(member.outcome));
    return outcomes;
  }

 private:
  using Step = void (Group::*)(Member&);

  Suspect suspect_of(const Case& what) const {
    // The search for a batch that lasts --min-time may overshoot it many times.
    constexpr double longest_batch_over_min_time = 20;
    const double threads = what.series->threads;
    std::optional<double> seconds =
        work_seconds(what.target(), threads * static_cast<double>(what.load->bytes),
                     threads * static_cast<double>(what.load->keys));
    if (seconds) *seconds += std::floor(longest_batch_over_min_time * bench_.options().min_seconds);
    listener_.stepping(what);
    return Suspect(what.description(), seconds);
  }

  // A step that throws ends that member alone, and its later steps are left out.
  void attempt(Step step, Member& member) {
    if (!member.is_ok()) return;
    const Suspect suspect = suspect_of(*member.what);
    try {
      (this->*step)(member);
    } catch (...) {
      member.outcome = {verdict_on_exception()};
      passes_.clear();  // it may have damaged them
    }
  }

  // A model is done in one go. A case under a clock only opens its keys.
  void begin(Member& member) {
    const Case& what = *member.what;
    check_keys_fit(what, bench_.memory_bytes());
    if (what.series->probed->device.timing == Timing::simulated) {
      member.outcome = simulate(what, bench_.options());
      return;
    }
    if (what.load->offer) {
      member.timed = std::make_unique<LoadedCase>(what, bench_);
    } else {
      member.timed = std::make_unique<TimedCase>(what, bench_);
    }
    if (what.target().backend->info().wraps_reference) reference_ = portable_reference;
  }

  // Each round has a new order. During a slow case's turn, a shared cache loses the buffers to
  // other programs, and in a fixed order the same case would pay for that every time.
  void take_turns() {
    std::vector<Member*> order;
    order.reserve(members_.size());
    for (Member& member : members_) order.push_back(&member);
    std::mt19937_64 random(members_.front().what->seed);

    while (std::ranges::any_of(members_, &Member::wants_a_turn)) {
      for (Member* member : order) {
        if (member->wants_a_turn()) attempt(&Group::take_turn, *member);
      }
      std::ranges::shuffle(order, random);
    }
  }

  void take_turn(Member& member) {
    if (passes_.empty()) passes_ = member.timed->make_passes(reference_);
    member.timed->repeat(passes_);
  }

  void conclude(Member& member) {
    if (member.timed) member.outcome = member.timed->outcome();
    member.outcome.add_counters_of_cost();
    add_standing_notes(*member.what, member.outcome);
  }

  // One at a time, so that a crash in a destructor names its case.
  void close_keys() {
    passes_.clear();
    for (Member& member : members_) {
      const Suspect suspect = suspect_of(*member.what);
      member.timed.reset();
    }
  }

  Bench& bench_;
  const SweepListener& listener_;
  Reference reference_ = openssl_reference;
  std::vector<Member> members_;
  Passes passes_;  // last, since their memory may come from a member's device
};

}  // namespace

std::span<const Case> first_group(std::span<const Case> cases) {
  std::size_t count = 1;
  while (count < cases.size() && can_share_buffers(cases.front(), cases[count])) ++count;
  return cases.first(count);
}

std::vector<Outcome> measure_group(std::span<const Case> cases, Bench& bench,
                                   const SweepListener& listener) {
  return Group(cases, bench, listener).measure();
}

}  // namespace aesbench
