// What one thread of a burst's kernel holds: its part of a segment, and that segment's keys.
#pragma once

#include "common/segment.hpp"
#include "cuda/kernels/ttable.cuh"

namespace aesbench::cuda {

// It takes the blocks `lane`, `lane + lanes`, and so on.
struct Share {
  const common::Segment& segment;  // left in memory: registers are short
  unsigned lane;
  unsigned lanes;
  int rounds;
  const Columns* in;
  Columns* out;
  const Columns* keys;
  const Columns* extras;
  Columns* sum;

  DEVICE Columns iv() const {
    return {{segment.iv[0], segment.iv[1], segment.iv[2], segment.iv[3]}};
  }
  DEVICE unsigned whole_blocks() const { return segment.bytes / 16; }
  DEVICE unsigned tail_bytes() const { return segment.bytes % 16; }
};

// Calls work(share) for each share of this thread. The segments are sorted by length, so warps are
// dealt round the SMs.
template <typename Work>
DEVICE void for_each_share(const BurstJob& job, const Thread& thread, Work work) {
  const unsigned warp = thread.index / warp_threads * thread.grid + thread.block;
  NO_UNROLL for (unsigned task = warp * warp_threads + thread.lane();
                 task < job.segments << job.lane_bits; task += thread.global_count()) {
    const unsigned index = task >> job.lane_bits;
    const common::Segment& segment = reinterpret_cast<const common::Segment*>(job.work)[index];
    const unsigned lanes = 1U << job.lane_bits;
    work(Share{segment, task & (lanes - 1), lanes, job.rounds, job.in + segment.start,
               job.out + segment.start, job.keys + segment.key, job.work + segment.extras,
               job.work + job.sums_at + index});
  }
}

// The round keys from round `First` on, in registers, since each team has its own. One kernel
// serves all three key sizes: the branches are uniform, and cost less than 1%.
template <int First>
class HeldKeys {
 public:
  DEVICE explicit HeldKeys(const Share& share) : rounds_(share.rounds) {
    UNROLL for (unsigned i = First; i < common::schedule_blocks; ++i) keys_[i - First] =
        share.keys[i];
  }

  template <typename Tables>
  DEVICE Columns run(const Tables& tables, Columns state) const {
    UNROLL for (int i = First; i < 10; ++i) {
      state = i == 0 ? state ^ key(0) : tables.round(state, key(i));
    }
    if (rounds_ > 10) state = tables.round(tables.round(state, key(10)), key(11));
    if (rounds_ > 12) state = tables.round(tables.round(state, key(12)), key(13));
    return tables.last_round(state, key(common::last_round_key));
  }

 private:
  DEVICE const Columns& key(int round) const { return keys_[round - First]; }

  int rounds_;
  Columns keys_[common::schedule_blocks - First];
};

// For the odd block, such as a tweak: short code, and no key held.
template <typename Tables>
DEVICE Columns run_once(const Tables& tables, const Columns* keys, int rounds, Columns state) {
  state = state ^ keys[0];
  NO_UNROLL for (int i = 1; i < rounds; ++i) state = tables.round(state, keys[i]);
  return tables.last_round(state, keys[common::last_round_key]);
}

// Up to 16 bytes of the block, and then zeros.
DEVICE Columns first_bytes(Columns block, unsigned bytes) {
  UNROLL for (unsigned i = 0; i < 4; ++i) {
    if (bytes < 4 * i + 4) block.word[i] &= bytes > 4 * i ? (1U << 8 * (bytes % 4)) - 1 : 0;
  }
  return block;
}

}  // namespace aesbench::cuda
