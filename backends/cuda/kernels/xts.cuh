// XTS. Each lane encrypts the tweak, jumps to its first block, and then steps by x^lanes.
#pragma once

#include "cuda/kernels/team.cuh"

namespace aesbench::cuda {

// Times x^bits, for up to 24 bits.
DEVICE Columns shifted_tweak(const Columns& tweak, unsigned bits) {
  const std::uint32_t over = funnel_left(tweak.word[3], 0, bits);
  return {{tweak.word[0] << bits ^ over ^ over << 1 ^ over << 2 ^ over << 7,
           funnel_left(tweak.word[0], tweak.word[1], bits),
           funnel_left(tweak.word[1], tweak.word[2], bits),
           funnel_left(tweak.word[2], tweak.word[3], bits)}};
}

// A bit at a time: only the later segments of a long unit need it, and only once.
DEVICE Columns tweak_product(Columns tweak, const Columns& factor) {
  Columns product{};
  NO_UNROLL for (unsigned bit = 0; bit < 128; ++bit) {
    if ((factor.word[bit / 32] >> bit % 32 & 1) != 0) product = product ^ tweak;
    tweak = shifted_tweak(tweak, 1);
  }
  return product;
}

// The last whole block and the tail. Decryption takes their two tweaks in the other order.
template <bool Encrypting, typename Tables>
DEVICE void steal(const Tables& tables, const Share& share, unsigned at, const Columns& tweak) {
  Columns block = share.in[at];
  NO_UNROLL for (int step = 0; step < 2; ++step) {
    const Columns mask = shifted_tweak(tweak, Encrypting ? step : 1 - step);
    block = run_once(tables, share.keys, share.rounds, block ^ mask) ^ mask;
    share.out[at + 1 - step] = block;
    block = block ^ first_bytes(block ^ share.in[at + 1], share.tail_bytes());
  }
}

template <bool Encrypting, typename Tables, typename ForwardTables>
DEVICE void run_xts(const Tables& tables, const ForwardTables& forward, const Share& share) {
  Columns tweak = run_once(forward, share.keys + common::tweak_keys_at, share.rounds, share.iv());
  if (share.segment.blocks_before > 0) tweak = tweak_product(tweak, share.extras[0]);
  tweak = shifted_tweak(tweak, share.lane);

  const bool stealing = share.tail_bytes() > 0;
  const unsigned ordinary = share.whole_blocks() - (stealing ? 1 : 0);
  const HeldKeys<0> keys(share);
  unsigned at = share.lane;
  NO_UNROLL for (; at < ordinary; at += share.lanes) {
    share.out[at] = keys.run(tables, share.in[at] ^ tweak) ^ tweak;
    tweak = shifted_tweak(tweak, share.lanes);
  }
  if (stealing && at == ordinary) steal<Encrypting>(tables, share, at, tweak);
}

}  // namespace aesbench::cuda
