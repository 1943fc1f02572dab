#include "queue/arrivals.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace aesbench {

// Near seeds would give a linear generator near streams, so they are mixed first.
Arrivals::Arrivals(std::vector<float> gaps, bool is_poisson, std::uint64_t seed)
    : gaps_(std::move(gaps)),
      factors_(means_of_exponential_slices()),
      random_(std::mt19937_64(seed)()),
      times_(gaps_.size()) {
  if (!is_poisson) factors_.fill(1);
  gaps_.push_back(gaps_.front());
  time_after_ = gaps_.front() * factors_[random_() >> (64 - slice_bits)];
}

// As many times `Count` messages as lie before `end`. Those of one turn share a random number, and
// their sums do not wait for the last turn's.
template <int Count>
void Arrivals::schedule(std::size_t end) {
  auto random = random_;
  double time = time_after_;
  std::size_t first = scheduled_;
  for (; first + Count <= end; first += Count) {
    const std::uint64_t bits = random();
    double since = 0;
    for (int i = 0; i < Count; ++i) {
      times_[first + i] = time + since;
      const std::size_t slice = (bits >> (64 - (i + 1) * slice_bits)) % factors_.size();
      since += gaps_[first + i + 1] * factors_[slice];
    }
    time += since;
  }
  random_ = random;
  time_after_ = time;
  scheduled_ = first;
}

std::span<const double> Arrivals::take(double now, std::size_t most) {
  schedule<4>(next_ + most);
  schedule<1>(next_ + most);
  std::span<const double> taken = std::span(times_).subspan(next_, most);
  if (taken.back() > now) taken = taken.first(std::ranges::upper_bound(taken, now) - taken.begin());
  next_ += taken.size();
  if (next_ == times_.size()) next_ = scheduled_ = 0;
  return taken;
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
