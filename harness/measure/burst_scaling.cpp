#include "measure/burst_scaling.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace aesbench {
namespace {

// So many predictions of a burst's time in a row must be this close, before the last is believed.
// Two agree by chance too often.
constexpr std::size_t agreeing_predictions = 3;
constexpr double agreement = 0.005;

// Of the budget. The shortest climb then takes five budgets.
constexpr double first_rung_share = 1.0 / 3;

// Fewer than this cannot show a spread of lengths.
constexpr double least_ragged_messages = 16;

bool is_ragged(MessageSpan burst) {
  return std::ranges::any_of(burst, [&](const auto& each) { return each.bytes != burst[0].bytes; });
}

// `longer`, plus `steps` times the step from `shorter` to it.
Cost extend(const Cost& shorter, const Cost& longer, double steps) {
  Cost cost = longer;
  for (const auto member : {&Cost::seconds, &Cost::kernel_seconds, &Cost::cpu_seconds,
                            &Cost::launch_seconds, &Cost::copy_seconds, &Cost::host_seconds}) {
    if (shorter.*member && longer.*member) {
      const double step = *(longer.*member) - *(shorter.*member);
      cost.*member = std::max(0.0, *(longer.*member) + step * steps);
    }
  }
  if (shorter.cycles && longer.cycles) {
    const double step = static_cast<double>(*longer.cycles) - static_cast<double>(*shorter.cycles);
    const double cycles = static_cast<double>(*longer.cycles) + step * steps;
    cost.cycles = static_cast<std::uint64_t>(std::round(std::max(0.0, cycles)));
  }
  for (Counter& counter : cost.counters) {
    const auto before = std::ranges::find(shorter.counters, counter.name, &Counter::name);
    if (counter.kind == Counter::Kind::total && before != shorter.counters.end()) {
      counter.value = std::max(0.0, counter.value + (counter.value - before->value) * steps);
    }
  }
  return cost;
}

bool agree(const Cost& one, const Cost& other) {
  const auto close = [](std::optional<double> first, std::optional<double> second) {
    return !first || !second || std::abs(*first - *second) <= agreement * *second;
  };
  return close(one.seconds, other.seconds) && close(one.kernel_seconds, other.kernel_seconds);
}

bool have_settled(const std::vector<Cost>& predictions) {
  if (predictions.size() < agreeing_predictions) return false;
  return std::all_of(predictions.end() - agreeing_predictions, predictions.end(),
                     [&](const Cost& each) { return agree(each, predictions.back()); });
}

}  // namespace

double share_of(const Budget& budget, MessageSpan messages) {
  return std::max(
      static_cast<double>(total_bytes(messages)) / static_cast<double>(budget.exact_bytes),
      static_cast<double>(messages.size()) / static_cast<double>(budget.exact_messages));
}

BurstScaler::BurstScaler(const PassShape& shape, const Budget& budget, RunBurst run)
    : cipher_(shape.cipher),
      serial_(shape.cipher.is_serial(shape.direction)),
      budget_(budget),
      run_(std::move(run)) {}

// Serial messages run side by side, and such a group lasts as long as its longest. So the cost does
// not follow the sum of the lengths, and leaving out or cutting some messages would mislead.
bool BurstScaler::waits_for_longest(MessageSpan burst) const { return serial_ && is_ragged(burst); }

PassCost BurstScaler::cost_of(MessageSpan burst) const {
  if (share_of(budget_, burst) <= 1) return run_(burst);
  const std::optional<PassCost> scaled =
      waits_for_longest(burst) ? from_shrunk_messages(burst) : from_fewer_messages(burst);
  return scaled ? *scaled : with_long_messages_cut(burst);
}

// The line through each two neighbouring rungs predicts the whole burst. It gives up when the next
// rung would cost about as much as the burst itself.
std::optional<PassCost> BurstScaler::climb(const Ladder& ladder) const {
  constexpr double highest_place = 0.4;
  if (ladder(agreeing_predictions).place > highest_place) return std::nullopt;

  Rung lower = ladder(0);
  PassCost lower_cost = with_long_messages_cut(lower.messages);
  std::vector<Cost> predictions;
  for (std::size_t step = 1;; ++step) {
    Rung upper = ladder(step);
    if (upper.place > highest_place) return std::nullopt;
    PassCost upper_cost = with_long_messages_cut(upper.messages);
    const double steps_left = (1 - upper.place) / (upper.place - lower.place);
    predictions.push_back(extend(lower_cost.cost, upper_cost.cost, steps_left));
    const bool grows = upper_cost.cost.seconds > lower_cost.cost.seconds;
    if (grows && have_settled(predictions)) {
      return PassCost{predictions.back(), {}, upper_cost.run_bytes, true};
    }
    lower = std::move(upper);
    lower_cost = std::move(upper_cost);
  }
}

// Each rung has whole waves, and the burst's last, partial one.
std::optional<PassCost> BurstScaler::from_fewer_messages(MessageSpan burst) const {
  const auto count = static_cast<double>(burst.size());
  double wanted = count * first_rung_share / share_of(budget_, burst);
  const double in_a_period =
      static_cast<double>(budget_.period_bytes) * count / static_cast<double>(total_bytes(burst));
  if (wanted > in_a_period) wanted -= std::fmod(wanted, in_a_period);
  if (is_ragged(burst)) wanted = std::max(wanted, least_ragged_messages);
  const std::size_t wave = budget_.wave_messages;
  const auto waves =
      static_cast<std::size_t>(std::max(1.0, std::round(wanted / static_cast<double>(wave))));

  return climb([&](std::size_t step) {
    const std::size_t fewer = std::min(burst.size(), (waves << step) * wave + burst.size() % wave);
    Rung rung{miniature_of(burst, fewer, cipher_), static_cast<double>(fewer) / count};
    // A miniature has nearly a key for each message, even where the burst has far fewer.
    if (budget_.pays_once_for_each_key) deal_share_of_keys(rung.messages, burst);
    return rung;
  });
}

// Every message stays, and keeps its first period and a share of the rest. So the longest stay the
// longest.
std::optional<PassCost> BurstScaler::from_shrunk_messages(MessageSpan burst) const {
  const std::size_t period = budget_.period_bytes;
  const auto kept_bytes = static_cast<double>(total_bytes(shrunk(burst, period, 0)));
  const auto bytes = static_cast<double>(total_bytes(burst));
  if (kept_bytes > bytes / 8) return std::nullopt;

  // The longest message then grows by whole periods, as the model asks.
  const std::size_t longest = std::ranges::max(burst, {}, &MessageShape::bytes).bytes;
  const double one_period = static_cast<double>(period) / static_cast<double>(longest - period);
  const double wanted = first_rung_share * static_cast<double>(budget_.exact_bytes) / bytes;
  const double first_place = one_period * std::max(1.0, std::floor(wanted / one_period));
  return climb([&](std::size_t step) {
    const double place = std::min(1.0, std::ldexp(first_place, static_cast<int>(step)));
    return Rung{shrunk(burst, period, place), place};
  });
}

// Cuts each long message to one period and its remainder, then to two. A model promises that each
// further period adds the same cost.
PassCost BurstScaler::with_long_messages_cut(MessageSpan burst) const {
  if (share_of(budget_, burst) <= 1 || waits_for_longest(burst)) return run_(burst);
  const std::size_t period = budget_.period_bytes;
  Messages shorter(burst.begin(), burst.end());
  Messages longer = shorter;
  double cut_messages = 0;
  std::uint64_t cut_periods = 0;
  for (std::size_t i = 0; i < burst.size(); ++i) {
    if (burst[i].bytes / period <= 2) continue;
    shorter[i].bytes = period + burst[i].bytes % period;
    longer[i].bytes = shorter[i].bytes + period;
    cut_periods += burst[i].bytes / period - 2;
    ++cut_messages;
  }
  const bool saves_little = total_bytes(shorter) + total_bytes(longer) > total_bytes(burst) / 2;
  if (cut_messages == 0 || (burst.size() > 1 && saves_little)) return run_(burst);

  const PassCost first = run_(shorter);
  const PassCost second = run_(longer);
  if (second.cost.seconds <= first.cost.seconds) {
    throw DeviceError(
        "the model's time does not grow with the work, so it cannot be scaled up; add --exact");
  }
  const double steps = static_cast<double>(cut_periods) / cut_messages;
  return {extend(first.cost, second.cost, steps), {}, second.run_bytes, true};
}

}  // namespace aesbench
