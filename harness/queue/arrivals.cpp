#include "queue/arrivals.hpp"

#include <cmath>
#include <utility>

namespace aesbench {

// Near seeds would give a linear generator near streams, so they are mixed first.
Arrivals::Arrivals(std::vector<float> gaps, bool is_poisson, std::uint64_t seed)
    : gaps_(std::move(gaps)), is_poisson_(is_poisson), random_(std::mt19937_64(seed)()) {}

// The exponential distribution, cut into slices that are equally likely. Taking each slice's own
// mean keeps the mean of all at exactly 1.
Arrivals::Slices Arrivals::means_of_exponential_slices() {
  Slices means{};
  const auto count = static_cast<double>(means.size());
  const auto integral_of_minus_log = [](double u) { return u > 0 ? u - u * std::log(u) : 0; };
  for (std::size_t i = 0; i < means.size(); ++i) {
    const auto slice = static_cast<double>(i);
    means[i] = static_cast<float>(count * (integral_of_minus_log((slice + 1) / count) -
                                           integral_of_minus_log(slice / count)));
  }
  return means;
}

}  // namespace aesbench
