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

std::vector<MessageSpan> full_bursts(MessageSpan messages, std::size_t burst) {
  std::vector<MessageSpan> bursts(messages.size() / burst);
  for (std::size_t i = 0; i < bursts.size(); ++i) bursts[i] = messages.subspan(i * burst, burst);
  return bursts;
}

std::vector<MessageSpan> bursts_from(MessageSpan messages, const std::vector<std::size_t>& starts) {
  std::vector<MessageSpan> bursts(starts.size());
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const std::size_t end = i + 1 < starts.size() ? starts[i + 1] : messages.size();
    bursts[i] = messages.subspan(starts[i], end - starts[i]);
  }
  return bursts;
}

// Of messages that are taken `burst` at a time, or else from each of `starts` to the next.
PassCost sum_of_bursts(MessageSpan messages, std::size_t burst,
                       const std::vector<std::size_t>& starts, const Budget& budget,
                       const RunBurst& cost_of) {
  if (starts.empty() && messages.size() <= burst) {
    PassCost only = cost_of(messages);
    only.burst_seconds = {*only.cost.seconds};
    return only;
  }
  PassCost pass{.cost = {}, .is_scaled = true};
  CostSum costs;
  const std::vector<MessageSpan> bursts =
      starts.empty() ? full_bursts(messages, burst) : bursts_from(messages, starts);
  const std::size_t left = starts.empty() ? messages.size() % burst : 0;
  const double count =
      static_cast<double>(bursts.size()) + static_cast<double>(left) / static_cast<double>(burst);
  BurstSampler sampler(bursts, cost_of);
  sampler.sample(static_cast<std::size_t>(count / share_of(budget, messages)));
  sampler.add_to(pass, costs);
  if (left != 0) {
    const PassCost last = cost_of(messages.last(left));
    costs.add(last.cost);
    pass.run_bytes += last.run_bytes;
    pass.burst_seconds.push_back(*last.cost.seconds);
  }
  pass.cost = costs.total();
  return pass;
}

}  // namespace

PassCost cost_within_budget(PassShape shape, const Budget& budget, const RunPass& run) {
  const double share = share_of(budget, shape.messages);
  // So few bursts would each be run anyway.
  const bool few_small_bursts =
      shape.bursts() <= least_ragged_samples && share <= static_cast<double>(shape.bursts());
  if (share <= 1 || few_small_bursts) return run(std::move(shape));

  const Messages messages = std::exchange(shape.messages, {});
  const std::vector<std::size_t> starts = std::exchange(shape.burst_starts, {});
  const BurstScaler scaler(shape, budget, [&](MessageSpan burst) {
    PassShape sample = shape;
    sample.messages.assign(burst.begin(), burst.end());
    sample.burst = burst.size();
    return run(std::move(sample));
  });
  const RunBurst cost_of_section = [&](MessageSpan section) { return scaler.cost_of(section); };
  const RunBurst cost_of_burst = [&](MessageSpan burst) {
    if (share_of(budget, burst) <= 1) return scaler.cost_of(burst);
    return sum_of_bursts(burst, budget.section_messages, {}, budget, cost_of_section);
  };
  return sum_of_bursts(messages, shape.burst, starts, budget, cost_of_burst);
}

}  // namespace aesbench
