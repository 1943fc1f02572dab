#include "queue/arrivals.hpp"

#include <cmath>
#include <utility>

namespace aesbench {

// Near seeds would give a linear generator near streams, so they are mixed first.
Arrivals::Arrivals(std::vector<float> gaps, bool is_poisson, std::uint64_t seed)
    : gaps_(std::move(gaps)),
      factors_(means_of_exponential_slices()),
      random_(std::mt19937_64(seed)()) {
  if (!is_poisson) factors_.fill(1);
  gaps_.push_back(gaps_.front());
  next_time_ = gaps_.front() * factors_[random_() >> (64 - slice_bits)];
}

std::span<const double> Arrivals::take(double now, std::span<double> times) {
  // In locals, so that the compiler can keep them in registers.
  const float* const gaps_after = gaps_.data() + next_message_ + 1;
  auto random = random_;
  double time = next_time_;
  std::size_t count = 0;
  for (; count < times.size() && time <= now; ++count) {
    times[count] = time;
    time += gaps_after[count] * factors_[random() >> (64 - slice_bits)];
  }
  random_ = random;
  next_time_ = time;
  next_message_ += count;
  if (next_message_ + 1 == gaps_.size()) next_message_ = 0;
  return times.first(count);
}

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
