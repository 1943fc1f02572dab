#include "queue/latencies.hpp"

#include <algorithm>
#include <numeric>

#include "measure/statistics.hpp"

namespace aesbench {

void Latencies::add(std::span<const double> arrivals, double now) {
  const auto bucket_of = [&](double arrival) {
    return top_bits(std::clamp(now - arrival, shortest, longest)) - top_bits(shortest);
  };
  const auto count = static_cast<double>(arrivals.size());
  total_seconds_ += count * now - std::reduce(arrivals.begin(), arrivals.end());
  // They usually do behind a long queue, which is when the loop has the least time to spare.
  const bool share_a_bucket = bucket_of(arrivals.front()) == bucket_of(arrivals.back());
  if (share_a_bucket) {
    counts_[bucket_of(arrivals.front())] += arrivals.size();
  } else {
    for (const double arrival : arrivals) ++counts_[bucket_of(arrival)];
  }
}

Latencies& Latencies::operator+=(const Latencies& more) {
  for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] += more.counts_[i];
  total_seconds_ += more.total_seconds_;
  return *this;
}

void Latencies::clear() {
  std::ranges::fill(counts_, 0);
  total_seconds_ = 0;
}

std::uint64_t Latencies::count() const {
  return std::accumulate(counts_.begin(), counts_.end(), std::uint64_t{0});
}

std::optional<double> Latencies::at_permille(unsigned permille) const {
  const std::optional<std::uint64_t> rank = nearest_rank(count(), permille);
  if (!rank) return std::nullopt;
  std::size_t bucket = 0;
  for (std::uint64_t seen = counts_[0]; seen < *rank;) seen += counts_[++bucket];
  const std::uint64_t middle = std::uint64_t{1} << (dropped_bits - 1);
  return std::bit_cast<double>((top_bits(shortest) + bucket) << dropped_bits | middle);
}

}  // namespace aesbench
