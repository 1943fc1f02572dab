// When the messages of a pass arrive, one pass after another.
#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

namespace aesbench {

class Arrivals {
 public:
  // `gaps` has the seconds before each message of the pass. With `is_poisson` those are means, and
  // each gap is drawn anew in each pass.
  Arrivals(std::vector<float> gaps, bool is_poisson, std::uint64_t seed);

  // Of the first message that has not been taken.
  std::size_t next_message() const { return next_; }
  double next_time() const { return next_ < scheduled_ ? times_[next_] : time_after_; }

  // Takes the messages that have arrived by `now`, up to `most`, which must lie within the pass.
  // Their times stay valid until a later call's `most` reaches the same messages again.
  std::span<const double> take(double now, std::size_t most);

 private:
  // A logarithm costs a third as much as a short packet's encryption, so a table stands in for it.
  static constexpr int slice_bits = 10;
  using Slices = std::array<float, 1 << slice_bits>;
  static Slices means_of_exponential_slices();

  template <int Count>
  void schedule(std::size_t end);

  std::vector<float> gaps_;  // and the first again, for the next pass
  Slices factors_;           // of which each gap takes one at random
  // The constants of Knuth's MMIX. Only the top bits are used, which are the good ones.
  std::linear_congruential_engine<std::uint64_t, 6364136223846793005, 1442695040888963407, 0>
      random_;
  std::vector<double> times_;  // for each message of the pass
  std::size_t next_ = 0;
  std::size_t scheduled_ = 0;  // the messages of this pass that have a time
  double time_after_ = 0;      // of the message after those
};

}  // namespace aesbench
