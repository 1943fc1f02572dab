#include "measure/extrapolation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "aesbench/burst.hpp"
#include "api/cost_times.hpp"

namespace aesbench {
namespace {

using Messages = std::vector<MessageShape>;
using MessageSpan = std::span<const MessageShape>;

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

bool has_many_messages(MessageSpan burst, const Budget& budget) {
  if (budget.wave_messages == 1) return burst.size() > 2;
  return burst.size() / budget.wave_messages > 3;
}

bool burst_needs_scaling(MessageSpan burst, const Budget& budget) {
  if (share_of(budget, burst) <= 1) return false;
  return has_many_messages(burst, budget) ||
         std::ranges::any_of(burst, [&](const auto& message) { return is_long(message, budget); });
}

// The cost `steps` further along the line through two costs that are one step apart.
Cost extend(const Cost& shorter, Cost longer, double steps) {
  const auto along = [&](double before, double after) { return after + (after - before) * steps; };
  if (*longer.seconds <= *shorter.seconds) {
    throw DeviceError("the model's time does not grow with the work, so it cannot be scaled");
  }
  for (const auto member : work_times) {
    if (shorter.*member && longer.*member)
      longer.*member = along(*(shorter.*member), *(longer.*member));
  }
  if (shorter.cycles && longer.cycles) {
    const double cycles =
        along(static_cast<double>(*shorter.cycles), static_cast<double>(*longer.cycles));
    longer.cycles = static_cast<std::uint64_t>(std::round(std::max(0.0, cycles)));
  }
  for (Counter& counter : longer.counters) {
    for (const Counter& earlier : shorter.counters) {
      if (counter.kind == Counter::Kind::total && earlier.name == counter.name) {
        counter.value = std::max(0.0, along(earlier.value, counter.value));
      }
    }
  }
  return longer;
}

template <typename Key>
std::vector<std::size_t> order_by(std::size_t count, Key key) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t one, std::size_t other) { return key(one) < key(other); });
  return order;
}

// `count` messages with the burst's spread of lengths, and its mean. The sorted lengths are cut
// into equal slices, and each slice gives its mean. Keys and order follow the burst's start.
Messages miniature_of(MessageSpan burst, std::size_t count, Cipher cipher) {
  const auto length = [&](std::size_t i) { return burst[i].bytes; };
  const std::vector<std::size_t> sorted = order_by(burst.size(), length);
  const std::vector<std::size_t> places = order_by(count, length);
  const double grain = cipher.whole_blocks() ? block_bytes : 1;

  // A slice has burst.size() parts, and each message gives `count` of them.
  Messages miniature(burst.begin(), burst.begin() + count);
  std::size_t giver = 0;
  std::size_t parts_left = count;
  for (const std::size_t place : places) {
    double sum = 0;
    for (std::size_t wanted = burst.size(); wanted > 0;) {
      const std::size_t parts = std::min(wanted, parts_left);
      sum += static_cast<double>(parts) * static_cast<double>(length(sorted[giver]));
      wanted -= parts;
      parts_left -= parts;
      if (parts_left > 0) continue;
      ++giver;
      parts_left = count;
    }
    const double mean = sum / static_cast<double>(burst.size());
    miniature[place].bytes = static_cast<std::size_t>(grain * std::round(mean / grain));
  }
  return miniature;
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
      if (!has_many_messages(messages, budget_)) return from_shorter_messages(messages);
      return budget_.wave_messages > 1 ? from_fewer_waves(messages) : from_fewer_messages(messages);
    }
    PassShape sample = shape_;
    sample.messages.assign(messages.begin(), messages.end());
    sample.burst = messages.size();
    return run_(std::move(sample));
  }

  PassCost along_line(const Messages& shorter, const Messages& longer, double steps) const {
    const PassCost first = cost_of_burst(shorter);
    PassCost second = cost_of_burst(longer);
    second.cost = extend(first.cost, second.cost, steps);
    return second;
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
    return along_line(once, twice, count / static_cast<double>(fewer) - 2);
  }

  // Runs miniatures of two waves and of three, each with the burst's last, partial wave. Only a
  // wave between two others overlaps its copies as those of a long burst do.
  PassCost from_fewer_waves(MessageSpan messages) const {
    const std::size_t wave = budget_.wave_messages;
    const std::size_t waves = messages.size() / wave;
    const std::size_t rest = messages.size() % wave;
    return along_line(miniature_of(messages, 2 * wave + rest, shape_.cipher),
                      miniature_of(messages, 3 * wave + rest, shape_.cipher),
                      static_cast<double>(waves - 3));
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
