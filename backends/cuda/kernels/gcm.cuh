// GCM. A segment's hash input is its header blocks, its text and perhaps the block of lengths. Each
// lane hashes its own blocks by Horner's rule with H^lanes, multiplies by the power of H that its
// last block is owed, and adds that to the segment's sum. So no thread waits for another.
#pragma once

#include "cuda/kernels/ghash.cuh"
#include "cuda/kernels/team.cuh"

namespace aesbench::cuda {

// Times H^exponent, which is at least 1.
template <Multiplier With>
DEVICE Columns times_power(Columns sum, const Columns* powers, std::uint32_t exponent) {
  sum = hash_product<With>(sum, powers[(exponent - 1) % common::max_lanes]);
  Columns square = powers[common::max_lanes - 1];
  // Each step multiplies either the sum or the square, so that the product's code stands once.
  NO_UNROLL for (std::uint32_t left = (exponent - 1) / common::max_lanes; left > 0;) {
    const bool odd = left % 2 != 0;
    const Columns product = hash_product<With>(odd ? Columns(sum) : Columns(square), square);
    if (odd) {
      sum = product;
      left -= 1;
    } else {
      square = product;
      left /= 2;
    }
  }
  return sum;
}

// Only a counter's last byte changes, 255 times in 256. It reaches one look-up of the first round
// and four of the second; the other 27 are kept.
template <typename Tables>
class CachedRounds {
 public:
  DEVICE CachedRounds(const Tables& tables, const Share& share, std::uint32_t first_count)
      : tables_(tables), share_(share), key_(share.keys[0].word[3]), cached_(~first_count) {}

  DEVICE Columns after_two_rounds(std::uint32_t count) {
    const std::uint32_t changing = swap_bytes(count) ^ key_;
    if ((count ^ cached_) > 0xff) {
      Columns counter = share_.iv() ^ share_.keys[0];
      counter.word[3] = changing;
      const Columns once = tables_.round(counter, share_.keys[1]);
      column_ = once.word[0] ^ tables_.term(changing, 3);
      state_ = with_column_0(tables_.round(once, share_.keys[2]), once.word[0]);
      cached_ = count;
    }
    return with_column_0(state_, column_ ^ tables_.term(changing, 3));
  }

 private:
  // Adds, or takes away, what column 0 gives to the next round.
  DEVICE Columns with_column_0(Columns state, std::uint32_t column) const {
    UNROLL for (int row = 0; row < 4; ++row) state.word[(4 - row) % 4] ^= tables_.term(column, row);
    return state;
  }

  const Tables& tables_;
  const Share& share_;
  std::uint32_t key_;
  std::uint32_t cached_;
  std::uint32_t column_ = 0;
  Columns state_{};
};

template <bool Encrypting, Multiplier With, typename Tables>
DEVICE void run_gcm(const Tables& tables, const Share& share) {
  const common::Segment& segment = share.segment;
  const Columns* powers = share.keys + common::hash_powers_at;
  const Columns stride = powers[share.lanes - 1];
  const unsigned whole = share.whole_blocks();
  const unsigned text_blocks = whole + (share.tail_bytes() > 0 ? 1 : 0);
  const unsigned end = text_blocks + segment.closes;
  if (share.lane >= segment.header_blocks + end) return;

  Columns sum{};
  const auto hash = [&](const Columns& block) {
    sum = hash_product<With>(sum, stride) ^ reversed(block);
  };
  unsigned at = share.lane;
  NO_UNROLL for (; at < segment.header_blocks; at += share.lanes) hash(share.extras[at]);
  at -= segment.header_blocks;

  // GCM counts in 32 bits, and wraps.
  const std::uint32_t first_count = swap_bytes(segment.iv[3]) + 1 + segment.blocks_before;
  const HeldKeys<3> keys(share);
  CachedRounds<Tables> cache(tables, share, first_count + at);
  NO_UNROLL for (; at < whole; at += share.lanes) {
    const Columns text = share.in[at];
    const Columns result = text ^ keys.run(tables, cache.after_two_rounds(first_count + at));
    share.out[at] = result;
    hash(Encrypting ? result : text);
  }

  // The tail and the tag's mask fall to two lanes, which encrypt them in one step.
  Columns mask{};
  NO_UNROLL for (; at < end; at += share.lanes) {
    const bool tail = at < text_blocks;
    Columns counter = share.iv();
    if (tail) counter.word[3] = swap_bytes(first_count + at);
    const Columns stream = run_once(tables, share.keys, share.rounds, counter);
    Columns block = tail ? share.in[at] : share.extras[segment.header_blocks];
    if (tail) {
      share.out[at] = block ^ stream;
      block = first_bytes(Encrypting ? block ^ stream : block, share.tail_bytes());
    } else {
      mask = stream;
    }
    hash(block);
  }

  const std::uint32_t owed = end + share.lanes - at + segment.blocks_after;
  add_atomically(*share.sum, reversed(times_power<With>(sum, powers, owed)) ^ mask);
}

}  // namespace aesbench::cuda
