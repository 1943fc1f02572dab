#include "measure/simulated.hpp"

#include <fmt/format.h>

#include <cmath>

#include "api/sizes.hpp"
#include "measure/burst_scaling.hpp"
#include "measure/extrapolation.hpp"
#include "measure/loaded_case.hpp"
#include "measure/setup.hpp"

namespace aesbench {
namespace {

// Every burst of the pass, with its output checked.
PassCost run_pass(Feed& feed, PassShape shape, const SeededKeys& keys, Reference reference) {
  Pass pass(std::move(shape), keys, reference, feed.allocator());
  CostSum costs;
  std::vector<double> burst_seconds;
  const ModelClock* const clock = feed.overlapping_clock();
  const double start = clock != nullptr ? clock->elapsed() : 0;
  feed.run_and_check(pass, [&](const Cost& cost) {
    if (!(cost.seconds > 0)) throw DeviceError("the model did not say how long a burst took");
    costs.add(cost);
    burst_seconds.push_back(*cost.seconds);
  });
  pass.check_input();
  Cost total = costs.total();
  if (clock != nullptr) total.seconds = clock->elapsed() - start;
  return {total, std::move(burst_seconds), total_bytes(pass.shape().messages)};
}

PassCost cost_of_pass(PassShape shape, std::size_t depth, const std::optional<Budget>& budget,
                      const RunPass& run) {
  if (!budget) return run(std::move(shape));
  if (depth == 1) return cost_within_budget(std::move(shape), *budget, run);
  return overlapped_cost_within_budget(std::move(shape), depth, *budget, run);
}

std::string how_it_was_scaled(const Case& what, const Budget& budget, std::uint64_t run_bytes) {
  if (what.load->is_plain() && what.cipher.streams()) {
    return fmt::format("scaled from runs of {} and {}",
                       format_size(run_bytes - budget.period_bytes), format_size(run_bytes));
  }
  return fmt::format("scaled from runs of {} of the pass", format_size(run_bytes));
}

// How long a burst waits depends on all those before it, so none can be left out.
Outcome simulate_under_load(const Case& what, Feed& feed, PassShape shape, const SeededKeys& keys,
                            const std::optional<Budget>& budget, const RunPass& run) {
  constexpr double affordable_budgets = 4;
  if (const double share = budget ? share_of(*budget, shape.messages) : 0;
      share > affordable_budgets) {
    const auto messages = static_cast<double>(what.load->messages) * affordable_budgets / share;
    throw Unsupported(fmt::format(
        "under a load every burst must be simulated, and this pass is too long for the model's "
        "budget; add --exact{}",
        messages < 1 ? "" : fmt::format(", or --messages {:.0f}", std::floor(messages))));
  }
  // One pass is short, so its backlog can hide among the bursts in flight, and never reach the
  // queue.
  const bool is_past_its_best =
      feed.depth() > 1 && *run(shape).cost.seconds > offered_pass_seconds(what);
  Pass pass(std::move(shape), keys, reference_for(what.target().backend->info()), feed.allocator());
  PollingLoop loop(feed, arrivals_of(what, what.seed), nullptr);
  feed.prepare(pass);
  loop.serve(pass, 1);
  pass.check();
  pass.check_input();

  const Cost total = loop.model_costs().total();
  Outcome outcome{.verdict = {Status::ok, total.note},
                  .timing = Timing::simulated,
                  .verified_bytes = what.load->bytes,
                  .samples = {loop.seconds()},
                  .cost = {.seconds = loop.seconds(), .setup_seconds = total.setup_seconds}};
  add_queue_figures(outcome, {&loop, 1}, loop.latencies(), is_past_its_best || loop.is_saturated());
  return outcome;
}

}  // namespace

Outcome simulate(const Case& what, const MeasureOptions& options) {
  const SeededKeys keys(what.cipher, what.seed, what.load->keys);
  Feed feed = open_feed(what, keys);
  const RunPass run = [&](PassShape shape) {
    return run_pass(feed, std::move(shape), keys, reference_for(what.target().backend->info()));
  };
  PassShape shape = pass_shape(what, what.seed);
  const auto budget = options.exact ? std::nullopt : feed.context().budget();
  if (what.load->offer) return simulate_under_load(what, feed, std::move(shape), keys, budget, run);

  Outcome outcome;
  PassCost found = cost_of_pass(std::move(shape), feed.depth(), budget, run);
  if (budget && found.is_scaled) {
    outcome.timing = Timing::extrapolated;
    outcome.verified_bytes = std::min(found.run_bytes, what.load->bytes);
    outcome.add_note(how_it_was_scaled(what, *budget, found.run_bytes) +
                     "; --exact simulates it all");
  } else {
    outcome.timing = Timing::simulated;
    outcome.verified_bytes = what.load->bytes;
  }
  outcome.cost = found.cost;
  outcome.samples = {*outcome.cost.seconds};
  outcome.set_latencies(std::move(found.burst_seconds));
  if (const auto cycles = outcome.cost.cycles) {
    outcome.cycles_per_byte = {static_cast<double>(*cycles) / static_cast<double>(what.load->bytes),
                               CyclesPerByte::Source::model};
  }
  outcome.add_note(outcome.cost.note);
  return outcome;
}

}  // namespace aesbench
