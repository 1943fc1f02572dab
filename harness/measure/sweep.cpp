#include "measure/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

#include "api/suspect.hpp"
#include "measure/setup.hpp"
#include "measure/simulated.hpp"
#include "measure/timed_case.hpp"

namespace aesbench {
namespace {

// Cases on the same pass take turns, a repetition each, so that drift hits them all alike.
bool take_turns(const Case& one, const Case& other) {
  return one.capabilities().shares_buffers && other.capabilities().shares_buffers &&
         one.same_line(other) && one.series->threads == other.series->threads &&
         one.series->message.given() == other.series->message.given();
}

bool is_one_unit_each(const Load& load, std::uint64_t unit_bytes) {
  return load.shortest() == unit_bytes && load.longest() == unit_bytes;
}

// What holds for a case whatever its figures are.
void add_standing_notes(const Case& what, Outcome& outcome) {
  const Load& load = *what.load;
  if (load.burst > load.messages) {
    outcome.add_note(fmt::format("the one burst has only {} messages", load.messages));
  }
  if (!load.is_plain()) outcome.add_note(load.workload->note);
  outcome.add_note(what.series->probed->device.note);
}

// Measures cases that take turns, or a case on its own. Whatever goes wrong stays in one outcome.
class Group {
 public:
  Group(std::span<const Case> cases, Bench& bench)
      : cases_(cases),
        bench_(bench),
        outcomes_(cases.size()),
        timed_(cases.size()),
        order_(cases.size()) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  std::vector<Outcome> measure() {
    for (std::size_t i = 0; i < cases_.size(); ++i) outcomes_[i].verdict = screen(cases_[i]);
    for_each_sound_case([&](std::size_t i) { begin(i); });
    take_all_turns();
    for_each_sound_case([&](std::size_t i) {
      if (timed_[i]) outcomes_[i] = timed_[i]->outcome();
      add_standing_notes(cases_[i], outcomes_[i]);
    });
    close_keys();
    return std::move(outcomes_);
  }

 private:
  // Each round has a new order. During a slow case's turn, a shared cache loses the buffers to
  // other programs, and in a fixed order the same case would pay for that every time.
  void take_all_turns() {
    std::mt19937_64 random(cases_[0].seed);
    bool busy = true;
    while (busy) {
      busy = false;
      for_each_sound_case([&](std::size_t i) { busy |= take_turn(i); });
      std::ranges::shuffle(order_, random);
    }
  }

  void for_each_sound_case(const std::function<void(std::size_t)>& step) {
    for (const std::size_t i : order_) {
      if (outcomes_[i].verdict.status != Status::ok) continue;
      const Suspect suspect(cases_[i].description());
      try {
        step(i);
      } catch (...) {
        outcomes_[i] = {verdict_on_exception()};
        passes_.clear();  // it may have damaged them
      }
    }
  }

  void close_keys() {
    passes_.clear();
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      const Suspect suspect(cases_[i].description());
      timed_[i].reset();
    }
  }

  // A model is done in one go. A case under a clock only opens its keys.
  void begin(std::size_t i) {
    const Case& what = cases_[i];
    check_keys_fit(what, bench_.memory_bytes());
    if (what.series->probed->device.timing == Timing::simulated) {
      outcomes_[i] = simulate(what, bench_.options());
      return;
    }
    timed_[i] = std::make_unique<TimedCase>(what, bench_);
    if (what.target().backend->info().wraps_reference) reference_ = portable_reference;
  }

  bool take_turn(std::size_t i) {
    if (!timed_[i]) return false;
    if (passes_.empty()) passes_ = timed_[i]->make_passes(reference_);
    return timed_[i]->repeat(passes_);
  }

  std::span<const Case> cases_;
  Bench& bench_;
  Reference reference_ = openssl_reference;
  std::vector<Outcome> outcomes_;
  std::vector<std::unique_ptr<TimedCase>> timed_;
  std::vector<std::size_t> order_;
  Passes passes_;  // last, since their memory may come from a case's device
};

}  // namespace

Verdict screen(const Case& what) {
  const Series& series = *what.series;
  if (series.probed->verdict.status != Status::ok) return series.probed->verdict;
  try {
    what.target().request(what.cipher, what.direction);
  } catch (const Unsupported&) {
    return verdict_on_exception();
  }
  if (!what.capabilities().threads && series.threads > 1) {
    return {Status::unsupported, "--threads is for CPU backends"};
  }
  if (!what.capabilities().rekey && series.rekeys()) {
    return {Status::unsupported, "message.key_setup=inside is for CPU backends"};
  }
  if (what.cipher.mode != Mode::xts) return {};
  if (std::string why = what.load->unfit_for_xts(); !why.empty()) {
    return {Status::unsupported, std::move(why)};
  }
  if (series.message.given().contains("xts_unit") && !what.load->is_plain() &&
      !is_one_unit_each(*what.load, series.message.integer("xts_unit"))) {
    return {Status::unsupported,
            "each message of a workload is one XTS data unit, so message.xts_unit has no effect"};
  }
  return {};
}

void run_sweep(std::span<const Case> cases, Bench& bench, const SweepListener& listener) {
  while (!cases.empty()) {
    std::size_t count = 1;
    while (count < cases.size() && take_turns(cases[0], cases[count])) ++count;
    listener.starting(cases[0]);
    const auto outcomes = Group(cases.first(count), bench).measure();
    for (std::size_t i = 0; i < count; ++i) listener.finished(cases[i], outcomes[i]);
    cases = cases.subspan(count);
  }
}

}  // namespace aesbench
