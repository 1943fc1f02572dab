#include "capacity/trials.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace aesbench::capacity {
namespace {

using Counts = std::vector<std::uint64_t>;

constexpr double repetition_seconds = 0.02;

bool is_gpu(const Case& what) { return what.series->probed->device.kind == DeviceKind::gpu; }

Counts usual_bursts(const Case& need) {
  if (need.load->workload->is_disk_trace()) return {need.load->burst};
  if (is_gpu(need)) return {32, 512, 8192};
  return need.series->probed->takes_depth() ? Counts{1, 8, 32} : Counts{1, 8, 32, 128};
}

}  // namespace

Trials::Trials(const Case& need, const PlanOptions& options, const MeasureOptions& measure,
               const Clock& clock, std::function<void(const Case&)> stepping)
    : need_(need),
      offer_(need.load->offer.value_or(Offer{})),
      has_given_pass_(!options.messages.empty()),
      measure_(measure),
      clock_(clock),
      stepping_(std::move(stepping)),
      shapes_(shapes_to_search(options)) {
  std::uint64_t pass_memory = 1;
  for (const Shape shape : shapes_)
    pass_memory = std::max(pass_memory, load_of(shape).pass_memory(0));
  const std::uint64_t passes_that_fit = usable_memory() / pass_memory;
  if (passes_that_fit == 0) {
    throw InputError(
        fmt::format("a pass needs {} MiB, which does not fit this machine's memory; use a lower "
                    "--messages, --keys, --burst or --depth",
                    pass_memory >> 20));
  }
  if (!need.capabilities().threads) return;
  const std::size_t cpus =
      measure.cpus.empty() ? usable_cpus().size() : parse_cpu_list(measure.cpus).size();
  most_threads_ = static_cast<unsigned>(std::min<std::uint64_t>(cpus, passes_that_fit));
}

std::vector<Shape> Trials::shapes_to_search(const PlanOptions& options) const {
  Counts bursts = parse_counts("--burst", options.bursts, max_messages);
  Counts depths = parse_counts("--depth", options.depths, max_depth);
  const bool are_given = !bursts.empty() || !depths.empty();
  if (bursts.empty()) bursts = usual_bursts(need_);
  if (depths.empty()) depths = {1, 8, 32};
  if (!need_.series->probed->takes_depth()) depths = {1};

  // With more than this in flight, nothing gets faster.
  const double most_bytes = is_gpu(need_) ? 16 << 20 : 1 << 20;
  std::vector<Shape> shapes;
  for (const std::uint64_t depth : depths) {
    for (const std::uint64_t burst : bursts) {
      const double bytes = static_cast<double>(burst * depth) * need_.load->mean_bytes();
      if (are_given || shapes.empty() || bytes <= most_bytes) shapes.push_back({burst, depth});
    }
  }
  return shapes;
}

Limits Trials::limits(std::optional<double> p99) const {
  const bool is_cpu = need_.series->probed->device.kind == DeviceKind::cpu;
  return {p99, shapes_, most_threads_, is_cpu && need_.capabilities().threads};
}

Load Trials::load_of(Shape shape) const {
  const Load& whole = *need_.load;
  if (has_given_pass_ || whole.workload->in_order)
    return whole.in_another_pass(shape.burst, whole.messages);
  return whole.in_another_pass(shape.burst,
                               default_pass(*whole.workload, whole.keys, shape.burst, shape.depth));
}

double Trials::needed_messages_per_second(const Load& load) const {
  return offer_.rate.messages_per_second(load.mean_bytes());
}

const Trial& Trials::run(Load load, Shape shape, unsigned threads, MeasureOptions measure) {
  Bench bench(std::move(measure), clock_);
  const Series& like = *need_.series;
  Trial& trial =
      trials_.emplace_back(Trial{make_series(*like.probed, like.message, threads, shape.depth,
                                             bench.chosen_cpus(), like.label),
                                 std::move(load)});
  trial.what = {&trial.series, need_.cipher, need_.direction, &trial.load, need_.seed};
  const auto keep = [&](const Case&, const Outcome& outcome) { trial.outcome = outcome; };
  run_sweep({&trial.what, 1}, bench, {.stepping = stepping_, .finished = keep});
  for (Trial& earlier : trials_) {
    earlier.is_superseded |=
        &earlier != &trial && earlier.what.description() == trial.what.description();
  }
  return trial;
}

double Trials::saturated_rate(Shape shape, unsigned threads) {
  MeasureOptions measure = measure_;
  measure.repetitions = 9;
  measure.min_seconds = 0.01;
  measure.max_seconds = 0.5;
  const Trial& trial = run(load_of(shape), shape, threads, measure);
  if (!trial.outcome.cost.seconds) return 0;
  const double of_a_thread = static_cast<double>(trial.load.messages) / *trial.outcome.cost.seconds;
  fastest_thread_ = std::max(fastest_thread_, of_a_thread);
  return of_a_thread * threads / needed_messages_per_second(trial.load);
}

Response Trials::under_load(Shape shape, unsigned threads, double rate, Length length) {
  Load load = load_of(shape);
  // A trickle would take too long to time. A higher load can only make the latency look worse, and
  // at a tenth of the saturated rate it hardly does.
  const double needed = needed_messages_per_second(load);
  const double fills_a_repetition = static_cast<double>(load.messages) / repetition_seconds;
  const double least_rate = threads * std::min(fills_a_repetition, fastest_thread_ / 10) / needed;
  // Recorded bursts would be squeezed together, so those keep their pace.
  const bool may_raise = offer_.pattern != ArrivalPattern::recorded;
  const double tried_rate = may_raise ? std::max(rate, least_rate) : rate;
  load.offer = Offer{{offer_.rate.per_second * tried_rate, offer_.rate.unit}, offer_.pattern};
  const double pass_seconds = static_cast<double>(load.messages) * threads / (needed * tried_rate);

  MeasureOptions measure = measure_;
  measure.repetitions = length == Length::full ? 45 : 7;
  measure.min_seconds = repetition_seconds;
  measure.max_seconds =
      std::max(length == Length::full ? 2 : 0.5, std::min(2 * pass_seconds, 10.0));
  const Outcome& outcome = run(std::move(load), shape, threads, measure).outcome;
  if (tried_rate > rate) {
    trials_.back().was_raised = true;
    trials_.back().outcome.add_note(
        "the load was too low to time quickly, so this case ran under a higher one");
  }
  return {.keeps_up = outcome.verdict.status == Status::ok && !outcome.counter("saturated"),
          .p99 = outcome.latency_p99_seconds,
          .typical_p99 = outcome.counter("latency_p99_typical_seconds"),
          .was_contended = outcome.counter("contended").has_value(),
          .trial = trials_.size() - 1};
}

}  // namespace aesbench::capacity
