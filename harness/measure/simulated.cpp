#include "measure/simulated.hpp"

#include <fmt/format.h>

#include "api/sizes.hpp"
#include "measure/extrapolation.hpp"
#include "measure/setup.hpp"

namespace aesbench {
namespace {

// Every burst of the pass, with its output checked.
PassCost run_pass(Feed& feed, PassShape shape, const SeededKeys& keys, Reference reference) {
  Pass pass(std::move(shape), keys, reference, feed.allocator());
  CostSum costs;
  std::vector<double> burst_seconds;
  feed.run_and_check(pass, [&](const Cost& cost) {
    if (!(cost.seconds > 0)) throw DeviceError("the model gave no time");
    costs.add(cost);
    burst_seconds.push_back(*cost.seconds);
  });
  pass.check_input();
  return {costs.total(), std::move(burst_seconds), total_bytes(pass.shape().messages)};
}

std::string how_it_was_scaled(const Case& what, const Budget& budget, std::uint64_t run_bytes) {
  if (what.load->is_plain() && what.cipher.streams()) {
    return fmt::format("scaled from runs of {} and {}",
                       format_size(run_bytes - budget.period_bytes), format_size(run_bytes));
  }
  return fmt::format("scaled from runs of {} of the pass", format_size(run_bytes));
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

  Outcome outcome;
  PassCost found =
      budget ? cost_within_budget(std::move(shape), *budget, run) : run(std::move(shape));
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
