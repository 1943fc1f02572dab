#include "measure/extrapolation.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "aesbench/burst.hpp"
#include "api/cost_times.hpp"
#include "measure/miniatures.hpp"

namespace aesbench {
namespace {

// Of the bursts that are run: enough to follow a bend in the cost, and to average what varies.
constexpr std::size_t least_ragged_samples = 4;

double share_of(const Budget& budget, MessageSpan messages) {
  return std::max(
      static_cast<double>(total_bytes(messages)) / static_cast<double>(budget.exact_bytes),
      static_cast<double>(messages.size()) / static_cast<double>(budget.exact_messages));
}

std::size_t key_changes(MessageSpan burst) {
  std::size_t changes = 0;
  for (std::size_t i = 1; i < burst.size(); ++i) changes += burst[i].key != burst[i - 1].key;
  return changes;
}

bool is_long(const MessageShape& message, const Budget& budget) {
  return message.bytes / budget.period_bytes > 2;
}

bool is_ragged(MessageSpan burst) {
  return std::ranges::any_of(burst, [&](const auto& each) { return each.bytes != burst[0].bytes; });
}

bool has_many_messages(MessageSpan burst, const Budget& budget) {
  if (budget.wave_messages == 1) return burst.size() > 2;
  return burst.size() / budget.wave_messages > 3;
}

bool burst_needs_scaling(MessageSpan burst, const Budget& budget) {
  if (share_of(budget, burst) <= 1) return false;
  return has_many_messages(burst, budget) ||
         std::ranges::any_of(burst, [&](const auto& message) { return is_long(message, budget); });
}

// `cost`, plus `steps` times the step from `shorter` to `longer`.
Cost extend(Cost cost, const Cost& shorter, const Cost& longer, double steps) {
  if (*longer.seconds <= *shorter.seconds) {
    throw DeviceError("the model's time does not grow with the work, so it cannot be scaled");
  }
  for (const auto member : work_times) {
    if (cost.*member && shorter.*member && longer.*member) {
      *(cost.*member) += (*(longer.*member) - *(shorter.*member)) * steps;
    }
  }
  if (cost.cycles && shorter.cycles && longer.cycles) {
    const double step = static_cast<double>(*longer.cycles) - static_cast<double>(*shorter.cycles);
    const double cycles = static_cast<double>(*cost.cycles) + step * steps;
    cost.cycles = static_cast<std::uint64_t>(std::round(std::max(0.0, cycles)));
  }
  for (Counter& counter : cost.counters) {
    const auto before = std::ranges::find(shorter.counters, counter.name, &Counter::name);
    const auto after = std::ranges::find(longer.counters, counter.name, &Counter::name);
    if (counter.kind == Counter::Kind::total && before != shorter.counters.end() &&
        after != longer.counters.end()) {
      counter.value = std::max(0.0, counter.value + (after->value - before->value) * steps);
    }
  }
  return cost;
}

// What is known of a burst's cost without running it.
struct Rank {
  double bytes = 0;
  double key_changes = 0;
  std::size_t index = 0;

  bool operator<(const Rank& other) const {
    return std::tie(bytes, key_changes, index) <
           std::tie(other.bytes, other.key_changes, other.index);
  }
};

// From 0 at `low` to 1 at `high`, by the first thing in which those two differ.
double place_between(const std::vector<Rank>& ranks, std::size_t low, std::size_t rank,
                     std::size_t high) {
  for (const auto trait : {&Rank::bytes, &Rank::key_changes}) {
    const double span = ranks[high].*trait - ranks[low].*trait;
    if (span > 0) return (ranks[rank].*trait - ranks[low].*trait) / span;
  }
  return static_cast<double>(rank - low) / static_cast<double>(high - low);
}

class Extrapolator {
 public:
  Extrapolator(PassShape shape, const Budget& budget, const RunPass& run)
      : messages_(std::exchange(shape.messages, {})),
        shape_(std::move(shape)),
        budget_(budget),
        run_(run) {}

  PassCost cost_of_pass() {
    const std::size_t full_bursts = messages_.size() / shape_.burst;
    if (full_bursts > 0) add_full_bursts(full_bursts);
    if (messages_.size() % shape_.burst != 0) {
      const PassCost last =
          cost_of_burst(MessageSpan(messages_).last(messages_.size() % shape_.burst));
      add(last, 1);
      pass_.burst_seconds.push_back(*last.cost.seconds);
    }
    pass_.cost = costs_.total();
    return std::move(pass_);
  }

 private:
  MessageSpan burst(std::size_t index) const {
    return MessageSpan(messages_).subspan(index * shape_.burst, shape_.burst);
  }

  void add(const PassCost& sample, double weight) {
    costs_.add(sample.cost, weight);
    pass_.run_bytes += sample.run_bytes;
  }

  // Ranks the bursts by their bytes, then by their changes of key, and runs evenly spaced ones from
  // the first to the last. Each burst between two of those costs a blend of theirs.
  void add_full_bursts(std::size_t count) {
    std::vector<Rank> ranks(count);
    for (std::size_t i = 0; i < count; ++i) {
      ranks[i] = {static_cast<double>(total_bytes(burst(i))),
                  static_cast<double>(key_changes(burst(i))), i};
    }
    std::sort(ranks.begin(), ranks.end());
    const bool alike = ranks.front().bytes == ranks.back().bytes &&
                       ranks.front().key_changes == ranks.back().key_changes;
    const std::size_t samples = sample_count(count, !alike);

    PassCost below = cost_of_burst(burst(ranks[0].index));
    double below_weight = samples == 1 ? static_cast<double>(count) : 1;
    pass_.burst_seconds.assign(samples == 1 ? count : 1, *below.cost.seconds);
    for (std::size_t sample = 1, low = 0; sample < samples; ++sample) {
      const std::size_t high = std::uint64_t{sample} * (count - 1) / (samples - 1);
      PassCost above = cost_of_burst(burst(ranks[high].index));
      double above_weight = 0;
      for (std::size_t rank = low + 1; rank <= high; ++rank) {
        const double blend = place_between(ranks, low, rank, high);
        below_weight += 1 - blend;
        above_weight += blend;
        pass_.burst_seconds.push_back(std::lerp(*below.cost.seconds, *above.cost.seconds, blend));
      }
      add(below, below_weight);
      below = std::move(above);
      below_weight = above_weight;
      low = high;
    }
    add(below, below_weight);
  }

  std::size_t sample_count(std::size_t bursts, bool ragged) const {
    const auto affordable =
        static_cast<std::size_t>(static_cast<double>(bursts) / share_of(budget_, messages_));
    return std::min(bursts, std::max(affordable, ragged ? least_ragged_samples : 1));
  }

  PassCost cost_of_burst(MessageSpan messages) const {
    if (burst_needs_scaling(messages, budget_)) {
      const bool in_waves = budget_.wave_messages > 1;
      if (has_many_messages(messages, budget_)) {
        return in_waves ? from_fewer_waves(messages) : from_fewer_messages(messages);
      }
      if (in_waves && is_ragged(messages) && total_bytes(messages) > budget_.exact_bytes) {
        return from_shrunk_messages(messages);
      }
      return from_shorter_messages(messages);
    }
    PassShape sample = shape_;
    sample.messages.assign(messages.begin(), messages.end());
    sample.burst = messages.size();
    return run_(std::move(sample));
  }

  PassCost along_line(const Messages& shorter, const Messages& longer, double steps) const {
    const PassCost first = cost_of_burst(shorter);
    PassCost second = cost_of_burst(longer);
    second.cost = extend(second.cost, first.cost, second.cost, steps);
    return second;
  }

  // A miniature has nearly a key for each message, even where the burst has far fewer.
  Messages with_keys_as_in(MessageSpan burst, Messages miniature) const {
    if (budget_.pays_once_for_each_key) deal_share_of_keys(miniature, burst);
    return miniature;
  }

  // Runs a miniature of the burst once, then twice over: a third of the budget, then two.
  PassCost from_fewer_messages(MessageSpan messages) const {
    const auto count = static_cast<double>(messages.size());
    double wanted = count / (3 * share_of(budget_, messages));
    const double in_a_period = static_cast<double>(budget_.period_bytes) * count /
                               static_cast<double>(total_bytes(messages));
    if (wanted > in_a_period) wanted -= std::fmod(wanted, in_a_period);
    const auto fewer = static_cast<std::size_t>(std::max(1.0, std::round(wanted)));

    const Messages once = miniature_of(messages, fewer, shape_.cipher);
    Messages twice = once;
    for (std::size_t i = 0; i < fewer; ++i)
      twice.push_back({once[i].bytes, messages[fewer + i].key});
    return along_line(with_keys_as_in(messages, once), with_keys_as_in(messages, twice),
                      count / static_cast<double>(fewer) - 2);
  }

  // Runs a miniature of two waves and the burst's last, partial one, and adds the others. A device
  // sorts its streams by length, so nearly all those are even. Their price is what a third of the
  // budget in even waves adds to two more: only between others does a wave overlap its copies as
  // those of a long burst do.
  PassCost from_fewer_waves(MessageSpan messages) const {
    const std::size_t wave = budget_.wave_messages;
    const std::size_t other_waves = messages.size() / wave - 2;
    const double affordable =
        static_cast<double>(messages.size()) / (3 * share_of(budget_, messages));
    const std::size_t added = std::max<std::size_t>(1, static_cast<std::size_t>(affordable) / wave);

    const Messages start =
        miniature_of(messages, messages.size() - other_waves * wave, shape_.cipher);
    const Messages two = even_waves_of(messages, 2, wave, shape_.cipher);
    Messages more = even_waves_of(messages, added, wave, shape_.cipher);
    more.insert(more.end(), two.begin(), two.end());

    const auto cost_of = [&](const Messages& miniature) {
      return cost_of_burst(with_keys_as_in(messages, miniature));
    };
    PassCost pass = cost_of(more);
    pass.cost = extend(cost_of(start).cost, cost_of(two).cost, pass.cost,
                       static_cast<double>(other_waves) / static_cast<double>(added));
    return pass;
  }

  // A wave lasts as long as its longest message, so all must keep their proportions.
  PassCost from_shrunk_messages(MessageSpan messages) const {
    const auto bytes = static_cast<double>(total_bytes(messages));
    const Messages once =
        shrunk(messages, static_cast<double>(budget_.exact_bytes) / 3 / bytes, shape_.cipher);
    return along_line(once, shrunk(once, 2, shape_.cipher),
                      bytes / static_cast<double>(total_bytes(once)) - 2);
  }

  // Cuts each long message to one period and its remainder, then to two.
  PassCost from_shorter_messages(MessageSpan messages) const {
    const std::size_t period = budget_.period_bytes;
    Messages shorter(messages.begin(), messages.end());
    Messages longer = shorter;
    double cut_messages = 0;
    std::uint64_t cut_periods = 0;
    for (std::size_t i = 0; i < messages.size(); ++i) {
      if (!is_long(messages[i], budget_)) continue;
      shorter[i].bytes = period + messages[i].bytes % period;
      longer[i].bytes = shorter[i].bytes + period;
      cut_periods += messages[i].bytes / period - 2;
      ++cut_messages;
    }
    return along_line(shorter, longer, static_cast<double>(cut_periods) / cut_messages);
  }

  Messages messages_;
  PassShape shape_;  // without its messages
  Budget budget_;
  const RunPass& run_;
  CostSum costs_;
  PassCost pass_;
};

}  // namespace

bool needs_scaling(const PassShape& shape, const Budget& budget) {
  if (share_of(budget, shape.messages) <= 1) return false;
  if (shape.messages.size() / shape.burst > least_ragged_samples) return true;
  // So few bursts would all be run anyway.
  for (MessageSpan rest = shape.messages; !rest.empty();) {
    const MessageSpan burst = rest.first(std::min(shape.burst, rest.size()));
    if (burst_needs_scaling(burst, budget)) return true;
    rest = rest.subspan(burst.size());
  }
  return false;
}

PassCost extrapolate(PassShape shape, const Budget& budget, const RunPass& run) {
  return Extrapolator(std::move(shape), budget, run).cost_of_pass();
}

}  // namespace aesbench
