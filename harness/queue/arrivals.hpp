// When the messages of a pass arrive, one pass after another.
#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <vector>

namespace aesbench {

class Arrivals {
 public:
  // `gaps` has the seconds before each message of the pass. With `is_poisson` those are means, and
  // each gap is drawn anew in each pass.
  Arrivals(std::vector<float> gaps, bool is_poisson, std::uint64_t seed);

  // From the arrival of the message before it.
  double gap_before(std::size_t message) {
    const float mean = gaps_[message];
    return is_poisson_ ? mean * exponential_[random_() >> (64 - slice_bits)] : mean;
  }

 private:
  // A logarithm costs a third as much as a short packet's encryption, so a table stands in for it.
  static constexpr int slice_bits = 10;
  using Slices = std::array<float, 1 << slice_bits>;
  static Slices means_of_exponential_slices();

  std::vector<float> gaps_;
  bool is_poisson_;
  Slices exponential_ = means_of_exponential_slices();
  // The constants of Knuth's MMIX. Only the top bits are used, which are the good ones.
  std::linear_congruential_engine<std::uint64_t, 6364136223846793005, 1442695040888963407, 0>
      random_;
};

}  // namespace aesbench
