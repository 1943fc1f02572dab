#include "measure/simulated.hpp"

#include <fmt/format.h>

#include <cmath>

#include "api/sizes.hpp"
#include "check/trial.hpp"

namespace aesbench {
namespace {

// The cost `periods` further along the line through two costs that are one period apart.
Cost extend(const Cost& shorter, Cost longer, std::uint64_t periods) {
  const auto along = [&](double before, double after) {
    return after + (after - before) * static_cast<double>(periods);
  };
  if (*longer.seconds <= *shorter.seconds) {
    throw DeviceError("the model's time does not grow with the message, so it cannot be scaled");
  }
  for (const auto member : {&Cost::seconds, &Cost::kernel_seconds, &Cost::cpu_seconds}) {
    if (shorter.*member && longer.*member)
      longer.*member = along(*(shorter.*member), *(longer.*member));
  }
  if (shorter.cycles && longer.cycles)
    *longer.cycles += (*longer.cycles - *shorter.cycles) * periods;
  for (Counter& counter : longer.counters) {
    for (const Counter& earlier : shorter.counters) {
      if (counter.kind == Counter::Kind::total && earlier.name == counter.name) {
        counter.value = std::max(0.0, along(earlier.value, counter.value));
      }
    }
  }
  return longer;
}

}  // namespace

Outcome simulate(const Case& what, const MeasureOptions& options) {
  const Target& target = what.series->probed->target;
  const auto context =
      target.open(what.cipher, what.direction, Workload::key_for(what.cipher, options.seed));
  const auto run = [&](std::size_t bytes) {
    WorkloadShape shape = workload_shape(what, options.seed);
    shape.bytes = bytes;
    const Workload workload(shape, reference_for(target.backend->info()), context.get());
    const GuardedBuffer output(bytes, context.get());
    Trial trial(*context, workload, output, {in_place(*what.series)});
    trial.prepare();
    Cost cost = trial.profile();
    trial.check();
    workload.check_input();
    if (!(cost.seconds > 0)) throw DeviceError("the model gave no time");
    return cost;
  };

  Outcome outcome;
  const std::size_t bytes = what.message_bytes();
  const auto budget = options.exact ? std::nullopt : context->budget();
  if (budget && bytes > budget->exact_bytes && bytes / budget->period_bytes > 2) {
    const std::size_t period = budget->period_bytes;
    const std::size_t sample = 2 * period + bytes % period;
    const Cost shorter = run(sample - period);
    outcome.cost = extend(shorter, run(sample), (bytes - sample) / period);
    outcome.timing = Timing::extrapolated;
    outcome.verified_bytes = sample;
    outcome.add_note(fmt::format("scaled from runs of {} and {}; --exact simulates it all",
                                 format_size(sample - period), format_size(sample)));
  } else {
    outcome.cost = run(bytes);
    outcome.timing = Timing::simulated;
    outcome.verified_bytes = what.bytes;
  }
  outcome.samples = {*outcome.cost.seconds};
  outcome.add_note(outcome.cost.note);
  return outcome;
}

}  // namespace aesbench
