// Any number of latencies in a fixed amount of memory: a histogram whose buckets are 0.4% wide.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace aesbench {

class Latencies {
 public:
  // Of one or more messages that arrived at those times, in order, and were all complete at `now`.
  void add(std::span<const double> arrivals, double now);

  Latencies& operator+=(const Latencies& more);
  void clear();

  std::uint64_t count() const;
  double mean() const { return total_seconds_ / static_cast<double>(count()); }

  // The latency of nearest_rank(), to within 0.2%.
  std::optional<double> at_permille(unsigned permille) const;

 private:
  static constexpr double shortest = 1e-9;
  static constexpr double longest = 1e5;
  static constexpr int dropped_bits = 44;  // which leaves 256 buckets for each doubling

  // They are a number's logarithm, near enough.
  static std::uint64_t top_bits(double seconds) {
    return std::bit_cast<std::uint64_t>(seconds) >> dropped_bits;
  }

  std::vector<std::uint64_t> counts_ =
      std::vector<std::uint64_t>(top_bits(longest) - top_bits(shortest) + 1);
  double total_seconds_ = 0;
};

}  // namespace aesbench
