// Products in GHASH's field, held as common/ghash.hpp holds it: Montgomery's, with no bit reversed.
#pragma once

#include "cuda/kernels/device.cuh"

namespace aesbench::cuda {

// Between a block and its element, either way.
DEVICE Columns reversed(const Columns& block) {
  return {{swap_bytes(block.word[3]), swap_bytes(block.word[2]), swap_bytes(block.word[1]),
           swap_bytes(block.word[0])}};
}

struct WideProduct {
  std::uint64_t low;
  std::uint64_t high;
};

// A carry-less product from integer ones, as in BearSSL. Of each factor's bits every fourth is
// taken, so at most eight meet in a place, and their carries stay in the gap above it.
DEVICE std::uint64_t spaced_product(std::uint32_t one, std::uint32_t other) {
  constexpr std::uint32_t fourths = 0x11111111;
  std::uint64_t product = 0;
  UNROLL for (int place = 0; place < 4; ++place) {
    std::uint64_t sum = 0;
    UNROLL for (int i = 0; i < 4; ++i) {
      sum ^= widening_product(one & fourths << i, other & fourths << (place + 4 - i) % 4);
    }
    product |= sum & 0x1111111111111111ULL << place;
  }
  return product;
}

template <Multiplier With>
DEVICE WideProduct carryless_product(std::uint64_t one, std::uint64_t other) {
  if constexpr (With == Multiplier::clmad) {
    return {clmad<false>(one, other), clmad<true>(one, other)};
  } else {
    const std::uint64_t low = spaced_product(one, other);
    const std::uint64_t high = spaced_product(one >> 32, other >> 32);
    const std::uint64_t middle = spaced_product(one ^ one >> 32, other ^ other >> 32) ^ low ^ high;
    return {low ^ middle << 32, high ^ middle >> 32};
  }
}

DEVICE std::uint64_t half_of(const Columns& element, int half) {
  return std::uint64_t{element.word[2 * half + 1]} << 32 | element.word[2 * half];
}

// Karatsuba's three products, and a reduction by shifts: some cards issue few clmad a clock.
template <Multiplier With>
DEVICE Columns hash_product(const Columns& one, const Columns& other) {
  const WideProduct low = carryless_product<With>(half_of(one, 0), half_of(other, 0));
  const WideProduct high = carryless_product<With>(half_of(one, 1), half_of(other, 1));
  const WideProduct middle = carryless_product<With>(half_of(one, 0) ^ half_of(one, 1),
                                                     half_of(other, 0) ^ half_of(other, 1));
  const std::uint64_t shared = low.high ^ high.low;
  std::uint64_t part[] = {low.low, shared ^ middle.low ^ low.low, shared ^ middle.high ^ high.high,
                          high.high};
  // Adds the multiple of x^128 + x^127 + x^126 + x^121 + 1 that clears the lower half.
  UNROLL for (int i = 0; i < 2; ++i) {
    part[i + 1] ^= part[i] << 63 ^ part[i] << 62 ^ part[i] << 57;
    part[i + 2] ^= part[i] ^ part[i] >> 1 ^ part[i] >> 2 ^ part[i] >> 7;
  }
  return {{std::uint32_t(part[2]), std::uint32_t(part[2] >> 32), std::uint32_t(part[3]),
           std::uint32_t(part[3] >> 32)}};
}

}  // namespace aesbench::cuda
