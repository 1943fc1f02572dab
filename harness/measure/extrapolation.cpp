#include "measure/extrapolation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "aesbench/burst.hpp"
#include "measure/burst_scaling.hpp"

namespace aesbench {
namespace {

// Of unlike bursts, at least so many are run: enough to see how much their costs vary.
constexpr std::size_t least_ragged_samples = 9;

// Sampling ends when the standard error of the pass's time is about this.
constexpr double tolerated_error = 0.004;

// Where bursts overlap, a stretch of the pass turns the whole queue over so many times at least.
constexpr std::size_t least_turns_in_a_stretch = 4;

// Overlapping bursts cannot be made smaller, so they may take this many budgets.
void refuse_if_slow(double budgets) {
  constexpr double most_budgets = 64;
  if (budgets <= most_budgets) return;
  throw Unsupported(
      "so much is in flight at once that it would take minutes to simulate; add --exact, or lower "
      "--burst or --depth");
}

// What is known of a burst's cost without running it.
struct Rank {
  double bytes = 0;
  double key_changes = 0;
  double longest = 0;
  std::size_t index = 0;

  auto traits() const { return std::tie(bytes, key_changes, longest); }
  bool operator<(const Rank& other) const { return traits() < other.traits(); }
};

Rank rank_of(MessageSpan burst, std::size_t index) {
  Rank rank{.bytes = static_cast<double>(total_bytes(burst)), .index = index};
  for (std::size_t i = 0; i < burst.size(); ++i) {
    rank.key_changes += i > 0 && burst[i].key != burst[i - 1].key ? 1 : 0;
    rank.longest = std::max(rank.longest, static_cast<double>(burst[i].bytes));
  }
  return rank;
}

// Ranks a pass's bursts, and runs some from the first to the last. Each burst between two of
// those costs a blend of theirs.
class BurstSampler {
 public:
  BurstSampler(std::span<const MessageSpan> bursts, const RunBurst& cost_of)
      : bursts_(bursts), cost_of_(cost_of) {
    for (std::size_t i = 0; i < bursts.size(); ++i) ranks_.push_back(rank_of(bursts[i], i));
    std::stable_sort(ranks_.begin(), ranks_.end());
  }

  void sample(std::size_t affordable) {
    const bool alike = !(ranks_.front() < ranks_.back());
    const std::size_t last = ranks_.size() - 1;
    const std::size_t count =
        std::min(ranks_.size(), std::max(affordable, alike ? 1 : least_ragged_samples));
    run(0);
    for (std::size_t i = 1; i < count; ++i) run(std::uint64_t{i} * last / (count - 1));
    while (is_doubtful(&Cost::seconds) || is_doubtful(&Cost::kernel_seconds)) halve_widest_gaps();
  }

  void add_to(PassCost& pass, CostSum& costs) const {
    std::map<std::size_t, double> weights;
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
      const auto below = std::prev(samples_.upper_bound(rank));
      const auto next = samples_.lower_bound(rank);
      const auto above = next == samples_.end() ? below : next;
      const double blend = below == above ? 0 : place_between(below->first, rank, above->first);
      weights[below->first] += 1 - blend;
      weights[above->first] += blend;
      pass.burst_seconds.push_back(
          std::lerp(*below->second.cost.seconds, *above->second.cost.seconds, blend));
    }
    for (const auto& [rank, sample] : samples_) {
      costs.add(sample.cost, weights[rank]);
      pass.run_bytes += sample.run_bytes;
    }
  }

 private:
  using Time = std::optional<double> Cost::*;

  // The bursts between two samples.
  struct Gap {
    std::size_t middle = 0;
    double time = 0;   // of all of them, by the mean of the two samples
    double doubt = 0;  // by how much that time changes from one sample's to the other's
  };

  void run(std::size_t rank) { samples_[rank] = cost_of_(bursts_[ranks_[rank].index]); }

  std::vector<Gap> gaps(Time time) const {
    std::vector<Gap> found;
    for (auto below = samples_.begin(), above = std::next(below); above != samples_.end();
         ++below, ++above) {
      const auto bursts = static_cast<double>(above->first - below->first - 1);
      const double low = (below->second.cost.*time).value_or(0);
      const double high = (above->second.cost.*time).value_or(0);
      if (bursts == 0) continue;
      found.push_back({(below->first + above->first) / 2, bursts * (low + high) / 2,
                       bursts * std::abs(high - low)});
    }
    return found;
  }

  // The differences between neighbouring samples give the variance of a systematic sample.
  bool is_doubtful(Time time) const {
    double total = 0;
    double variance = 0;
    for (const auto& [rank, sample] : samples_) total += (sample.cost.*time).value_or(0);
    for (const Gap& gap : gaps(time)) {
      total += gap.time;
      variance += gap.doubt * gap.doubt / 2;
    }
    return std::sqrt(variance) > tolerated_error * total;
  }

  // Two samples may agree by chance, so a gap counts for its size as well as for its doubt.
  void halve_widest_gaps() {
    std::vector<Gap> all = gaps(&Cost::seconds);
    std::ranges::stable_sort(all, std::greater(),
                             [](const Gap& gap) { return gap.doubt + gap.time / 4; });
    all.resize((all.size() + 3) / 4);
    for (const Gap& gap : all) run(gap.middle);
  }

  // From 0 at `low` to 1 at `high`, by the first thing in which those two differ.
  double place_between(std::size_t low, std::size_t rank, std::size_t high) const {
    for (const auto trait : {&Rank::bytes, &Rank::key_changes}) {
      const double span = ranks_[high].*trait - ranks_[low].*trait;
      if (span > 0) return (ranks_[rank].*trait - ranks_[low].*trait) / span;
    }
    return static_cast<double>(rank - low) / static_cast<double>(high - low);
  }

  std::span<const MessageSpan> bursts_;
  const RunBurst& cost_of_;
  std::vector<Rank> ranks_;
  std::map<std::size_t, PassCost> samples_;  // by their places among the ranks
};

// Of these parts, one after another. A last one that is short is run, and the others are sampled.
PassCost sum_of_parts(std::vector<MessageSpan> parts, bool last_is_short, std::size_t affordable,
                      const RunBurst& cost_of) {
  if (parts.size() == 1) {
    PassCost only = cost_of(parts[0]);
    only.burst_seconds = {*only.cost.seconds};
    return only;
  }
  PassCost pass{.cost = {}, .is_scaled = true};
  CostSum costs;
  const std::size_t whole_parts = parts.size() - (last_is_short ? 1 : 0);
  BurstSampler sampler({parts.data(), whole_parts}, cost_of);
  sampler.sample(affordable);
  sampler.add_to(pass, costs);
  if (last_is_short) {
    const PassCost last = cost_of(parts.back());
    costs.add(last.cost);
    pass.run_bytes += last.run_bytes;
    pass.burst_seconds.push_back(*last.cost.seconds);
  }
  pass.cost = costs.total();
  return pass;
}

// The messages of each so many bursts of that shape.
std::vector<MessageSpan> parts_of(const PassShape& shape, std::size_t bursts_in_a_part) {
  std::vector<MessageSpan> parts;
  for (std::size_t burst = 0; burst < shape.bursts(); burst += bursts_in_a_part) {
    const std::size_t first = shape.start_of_burst(burst);
    const std::size_t end = shape.start_of_burst(burst + bursts_in_a_part);
    parts.push_back(MessageSpan(shape.messages).subspan(first, end - first));
  }
  return parts;
}

PassCost sum_of_bursts(const PassShape& shape, const Budget& budget, const RunBurst& cost_of) {
  const bool are_even = shape.burst_starts.empty();
  const double count =
      are_even ? static_cast<double>(shape.messages.size()) / static_cast<double>(shape.burst)
               : static_cast<double>(shape.bursts());
  return sum_of_parts(parts_of(shape, 1), are_even && shape.messages.size() % shape.burst != 0,
                      static_cast<std::size_t>(count / share_of(budget, shape.messages)), cost_of);
}

// A pass like that one, but without its messages.
PassShape emptied(PassShape shape) {
  shape.messages = Messages();
  shape.burst_starts = std::vector<std::size_t>();
  return shape;
}

// Adds a run of the pass's own messages, which begins and ends with a burst.
void append(PassShape& sample, MessageSpan part, const PassShape& pass) {
  const auto first = static_cast<std::size_t>(part.data() - pass.messages.data());
  for (auto start = std::ranges::lower_bound(pass.burst_starts, first);
       start != pass.burst_starts.end() && *start < first + part.size(); ++start) {
    sample.burst_starts.push_back(sample.messages.size() + *start - first);
  }
  sample.messages.insert(sample.messages.end(), part.begin(), part.end());
}

}  // namespace

PassCost cost_within_budget(PassShape shape, const Budget& budget, const RunPass& run) {
  const double share = share_of(budget, shape.messages);
  // So few bursts would each be run anyway.
  const bool few_small_bursts =
      shape.bursts() <= least_ragged_samples && share <= static_cast<double>(shape.bursts());
  if (share <= 1 || few_small_bursts) return run(std::move(shape));

  const PassShape blank = emptied(shape);
  const auto in_bursts_of = [&](MessageSpan messages, std::size_t burst) {
    PassShape sample = blank;
    sample.messages.assign(messages.begin(), messages.end());
    sample.burst = burst;
    return sample;
  };
  const BurstScaler scaler(
      shape, budget, [&](MessageSpan burst) { return run(in_bursts_of(burst, burst.size())); });
  const RunBurst cost_of_section = [&](MessageSpan section) { return scaler.cost_of(section); };
  const RunBurst cost_of_burst = [&](MessageSpan burst) {
    if (share_of(budget, burst) <= 1 || burst.size() <= budget.section_messages)
      return scaler.cost_of(burst);
    return sum_of_bursts(in_bursts_of(burst, budget.section_messages), budget, cost_of_section);
  };
  return sum_of_bursts(shape, budget, cost_of_burst);
}

PassCost overlapped_cost_within_budget(PassShape shape, std::size_t depth, const Budget& budget,
                                       const RunPass& run) {
  const double share = share_of(budget, shape.messages);
  const double bursts_in_budget = static_cast<double>(shape.bursts()) / share;
  const std::size_t turns =
      std::max(least_turns_in_a_stretch,
               static_cast<std::size_t>(bursts_in_budget / least_ragged_samples) / depth);
  const std::vector<MessageSpan> stretches = parts_of(shape, turns * depth);
  // Sampling would run about as many.
  constexpr std::size_t few_stretches = least_ragged_samples + 3;
  if (share <= 1 || stretches.size() <= few_stretches) {
    refuse_if_slow(share);
    return run(std::move(shape));
  }
  refuse_if_slow(share * few_stretches / static_cast<double>(stretches.size()));

  const PassShape blank = emptied(shape);
  const auto run_repeated = [&](MessageSpan stretch, int times) {
    PassShape sample = blank;
    for (int i = 0; i < times; ++i) append(sample, stretch, shape);
    return run(std::move(sample));
  };
  std::vector<double> latencies;
  const RunBurst cost_of_stretch = [&](MessageSpan stretch) {
    PassCost cost = run_repeated(stretch, 1);
    latencies.insert(latencies.end(), cost.burst_seconds.begin(), cost.burst_seconds.end());
    return cost;
  };
  PassCost pass = sum_of_parts(stretches, /*last_is_short=*/true, 1, cost_of_stretch);
  pass.burst_seconds = std::move(latencies);

  // Each stretch fills and drains the queue, which the pass does only once.
  const MessageSpan typical = stretches[(stretches.size() - 1) / 2];
  const auto joints = static_cast<double>(stretches.size() - 1);
  const double saved_at_a_joint =
      2 * *run_repeated(typical, 1).cost.seconds - *run_repeated(typical, 2).cost.seconds;
  *pass.cost.seconds -= joints * saved_at_a_joint;
  return pass;
}

}  // namespace aesbench
