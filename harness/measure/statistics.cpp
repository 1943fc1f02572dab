#include "measure/statistics.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace aesbench {
namespace {

// Five samples or fewer cannot give 95% by rank, so their logarithms are taken to be normal.
Interval student_interval(const std::vector<double>& samples) {
  constexpr std::array t_975 = {12.706, 4.303, 3.182, 2.776};
  const auto count = static_cast<double>(samples.size());
  const double centre = median(samples);
  double squares = 0;
  for (const double sample : samples) squares += std::pow(std::log(sample / centre), 2);
  const double factor =
      std::exp(t_975.at(samples.size() - 2) * std::sqrt(squares / (count - 1) / count));
  return {centre / factor, centre * factor};
}

}  // namespace

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

std::optional<std::uint64_t> nearest_rank(std::uint64_t samples, unsigned permille) {
  const std::uint64_t rank = (permille * samples + 999) / 1000;
  return rank < samples ? std::optional(rank) : std::nullopt;
}

std::optional<double> at_permille(std::vector<double>& samples, unsigned permille) {
  const std::optional<std::uint64_t> rank = nearest_rank(samples.size(), permille);
  if (!rank) return std::nullopt;
  const auto chosen = samples.begin() + static_cast<std::ptrdiff_t>(*rank - 1);
  std::nth_element(samples.begin(), chosen, samples.end());
  return *chosen;
}

std::optional<Interval> median_interval(std::vector<double> samples) {
  const std::size_t count = samples.size();
  if (count < 2) return std::nullopt;
  if (count < 6) return student_interval(samples);
  // The number of samples below the median is binomial; drop ranks while each tail stays in 2.5%.
  std::sort(samples.begin(), samples.end());
  std::size_t dropped = 0;
  double chance = std::pow(0.5, count);
  for (double tail = chance;; ++dropped) {
    chance *= static_cast<double>(count - dropped) / static_cast<double>(dropped + 1);
    if ((tail += chance) > 0.025) break;
  }
  return Interval{samples[dropped], samples[count - 1 - dropped]};
}

}  // namespace aesbench
