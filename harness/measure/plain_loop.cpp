// Stands in for benchmark_loop.cpp in a static program, since Debian has no static Google
// Benchmark. It grows a batch by the same steps, and one test holds both to them.
#include <algorithm>
#include <cmath>

#include "measure/benchmark_loop.hpp"

namespace aesbench {

std::uint64_t run_until_long_enough(const Batch& batch, double min_seconds) {
  constexpr double most_passes = 1e9;
  constexpr double margin = 1.4;  // so that the next batch is likely the last
  double passes = 1;
  while (true) {
    const double seconds = batch(static_cast<std::uint64_t>(passes));
    if (seconds >= min_seconds || passes >= most_passes) return static_cast<std::uint64_t>(passes);
    const bool is_too_short_to_trust = seconds / min_seconds <= 0.1;
    const double growth = is_too_short_to_trust ? 10 : min_seconds * margin / seconds;
    passes = std::min(std::max(std::round(passes * growth), passes + 1), most_passes);
  }
}

void run_again(const Batch& batch, std::uint64_t passes) { batch(passes); }

}  // namespace aesbench
