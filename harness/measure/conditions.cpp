#include "measure/conditions.hpp"

#include <fmt/format.h>

#include <thread>

#include "api/text.hpp"
#include "measure/profiles.hpp"
#include "measure/statistics.hpp"

namespace aesbench {
namespace {

constexpr double tolerated_waiting = 0.1;
constexpr std::uint32_t present_flags = 0xf;
constexpr int past_flags_shift = 16;

}  // namespace

Conditions::Conditions(const Case& what, std::optional<std::uint32_t> throttle_flags)
    : threads_(what.series->threads),
      runs_in_caller_(what.capabilities().runs_in_caller),
      flags_before_(throttle_flags) {}

void Conditions::observe(const Elapsed& repetition, std::optional<std::uint32_t> throttle_flags) {
  waiting_shares_.push_back(1 - repetition.granted / repetition.wanted);
  flags_seen_ |= throttle_flags.value_or(0);
}

void Conditions::report(Outcome& outcome) const {
  report_cpus(outcome);
  // A thread that drives a device may well sleep.
  if (runs_in_caller_) report_waiting(outcome);
  report_throttling(outcome);
}

void Conditions::report_cpus(Outcome& outcome) const {
  const CpuList usable = usable_cpus();
  if (const unsigned all = std::thread::hardware_concurrency(); usable.size() < all) {
    outcome.add_note(fmt::format("pinned to CPU {} of {}", format_cpu_list(usable), all));
  }
  if (threads_ > usable.size()) {
    outcome.flag("oversubscribed");
    outcome.add_note(fmt::format("oversubscribed: {} threads outnumber the {}", threads_,
                                 counted(usable.size(), "usable CPU")));
  }
}

void Conditions::report_waiting(Outcome& outcome) const {
  if (median(waiting_shares_) <= tolerated_waiting) return;
  outcome.flag("contended");
  outcome.add_note(
      "contended: it waited for a CPU for over a tenth of the time; stop other work, or use "
      "--cpus");
}

void Conditions::report_throttling(Outcome& outcome) const {
  const bool backend_has_warned = is_throttled(outcome.cost) && !outcome.cost.note.empty();
  if (flags_before_ && !is_throttled(outcome.cost)) {
    // A flag for the past that has newly risen tells of a spell between two of our looks.
    const std::uint32_t risen = (flags_seen_ & ~*flags_before_) >> past_flags_shift;
    outcome.cost.throttled = (flags_seen_ | risen) & present_flags;
  }
  if (!is_throttled(outcome.cost) || backend_has_warned) return;
  const std::string flags = flags_seen_ == 0 ? "" : fmt::format(" (flags {:#x})", flags_seen_);
  outcome.add_note(
      fmt::format("the board was throttled{}: check its power supply and cooling", flags));
}

}  // namespace aesbench
