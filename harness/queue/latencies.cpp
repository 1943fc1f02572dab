#include "queue/latencies.hpp"

#include <numeric>

namespace aesbench {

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
  const std::uint64_t all = count();
  const std::uint64_t rank = (permille * all + 999) / 1000;
  if (rank >= all) return std::nullopt;
  std::size_t bucket = 0;
  for (std::uint64_t seen = counts_[0]; seen < rank;) seen += counts_[++bucket];
  const std::uint64_t middle = std::uint64_t{1} << (dropped_bits - 1);
  return std::bit_cast<double>((top_bits(shortest) + bucket) << dropped_bits | middle);
}

}  // namespace aesbench
