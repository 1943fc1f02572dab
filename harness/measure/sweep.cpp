#include "measure/sweep.hpp"

#include <algorithm>
#include <utility>

#include "measure/simulated.hpp"
#include "measure/timed_case.hpp"

namespace aesbench {
namespace {

const BackendInfo& backend_of(const Case& what) {
  return what.series->probed->target.backend->info();
}

// CPU cases on one message take turns, a repetition each, so that drift hits them all alike.
bool take_turns(const Case& one, const Case& other) {
  return backend_of(one).on_cpu && backend_of(other).on_cpu && one.same_line(other) &&
         one.series->threads == other.series->threads &&
         one.series->message.given() == other.series->message.given();
}

std::vector<Outcome> measure(std::span<const Case> cases, const MeasureOptions& options,
                             const Clock& clock) {
  std::vector<Outcome> outcomes(cases.size());
  std::vector<std::optional<TimedCase>> running(cases.size());
  std::vector<Lane> lanes;  // after `running`, since its memory may come from a context
  const auto confined = [&](std::size_t i, auto step) {
    if (outcomes[i].verdict.status != Status::ok) return;
    try {
      step();
    } catch (...) {
      outcomes[i] = {verdict_on_exception()};
      lanes.clear();  // it may have damaged them
    }
  };

  Reference reference = openssl_reference;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    outcomes[i].verdict = screen(cases[i]);
    confined(i, [&] {
      if (cases[i].series->probed->device.timing == Timing::simulated) {
        outcomes[i] = simulate(cases[i], options);
      } else {
        running[i].emplace(cases[i], options, clock);
        if (backend_of(cases[i]).wraps_reference) reference = portable_reference;
      }
    });
  }
  for (bool busy = true; std::exchange(busy, false);) {
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (!running[i]) continue;
      confined(i, [&] {
        if (lanes.empty()) lanes = running[i]->make_lanes(reference);
        busy |= running[i]->repeat(lanes);
      });
    }
  }
  for (std::size_t i = 0; i < cases.size(); ++i) {
    confined(i, [&] {
      if (running[i]) outcomes[i] = running[i]->outcome();
      outcomes[i].add_note(cases[i].series->probed->device.note);
    });
  }
  return outcomes;
}

}  // namespace

Verdict screen(const Case& what) {
  const Series& series = *what.series;
  if (series.probed->verdict.status != Status::ok) return series.probed->verdict;
  try {
    series.probed->target.request(what.cipher, what.direction);
  } catch (const Unsupported&) {
    return verdict_on_exception();
  }
  if (!backend_of(what).on_cpu && series.threads > 1) {
    return {Status::unsupported, "--threads is for CPU backends"};
  }
  if (!backend_of(what).on_cpu && rekeys(series)) {
    return {Status::unsupported, "message.key_setup=inside is for CPU backends"};
  }
  if (what.cipher.mode == Mode::xts && what.bytes < block_bytes) {
    return {Status::unsupported, "XTS needs at least 16 bytes"};
  }
  return {};
}

void run_sweep(std::span<const Case> cases, const MeasureOptions& options, const Clock& clock,
               const SweepListener& listener) {
  while (!cases.empty()) {
    std::size_t count = 1;
    while (count < cases.size() && take_turns(cases[0], cases[count])) ++count;
    listener.starting(cases[0]);
    const auto outcomes = measure(cases.first(count), options, clock);
    for (std::size_t i = 0; i < count; ++i) listener.finished(cases[i], outcomes[i]);
    cases = cases.subspan(count);
  }
}

}  // namespace aesbench
