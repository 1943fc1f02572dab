// Sums of carry-less products of blocks, lane by lane, before any reduction. Each takes three
// multiplications of halves (Karatsuba).
#pragma once

#include "native/vector.hpp"

namespace aesbench::native {
namespace {

template <typename V>
struct Product {
  V low;
  V middle;  // of the sums of the halves
  V high;

  ALWAYS_INLINE Product operator^(const Product& other) const {
    return {low ^ other.low, middle ^ other.middle, high ^ other.high};
  }
};

inline constexpr std::uint64_t polyval_modulus = 0xc2ULL << 56;

// In each block, the sum of its halves, twice.
template <typename V>
ALWAYS_INLINE inline V fold(V value) {
  return value ^ swap_halves(value);
}

// The same sum for each of two vectors: the first's in the low halves, the other's in the high.
template <typename V>
ALWAYS_INLINE inline V fold_two(V first, V second) {
  return halves_of<false>(first, second) ^ halves_of<true>(first, second);
}

// By the CPU's own multiplier.
template <typename K, typename V>
class HardwareProducts {
 public:
  ALWAYS_INLINE void add(V value, V factor, V folded_factor) {
    sum_.low = opaque(sum_.low ^ K::template multiply<false>(value, factor));
    sum_.high = opaque(sum_.high ^ K::template multiply<true>(value, factor));
    sum_.middle = opaque(sum_.middle ^ K::template multiply<false>(fold(value), folded_factor));
  }

  // Two at once share the adding of their halves, and AVX-512 adds three vectors in one step.
  ALWAYS_INLINE void add_two(const V (&values)[2], const V (&factors)[2], const V (&folded)[2]) {
    const V halves = fold_two(values[0], values[1]);
    sum_.low = opaque(sum_.low ^ K::template multiply<false>(values[0], factors[0]) ^
                      K::template multiply<false>(values[1], factors[1]));
    sum_.high = opaque(sum_.high ^ K::template multiply<true>(values[0], factors[0]) ^
                       K::template multiply<true>(values[1], factors[1]));
    sum_.middle = opaque(sum_.middle ^ K::template multiply<false>(halves, folded[0]) ^
                         K::template multiply<true>(halves, folded[1]));
  }

  ALWAYS_INLINE void add_to_first_lane(const Product<OneBlock>& more) {
    sum_ = sum_ ^ Product<V>{in_first_lane<V>(more.low), in_first_lane<V>(more.middle),
                             in_first_lane<V>(more.high)};
  }

  ALWAYS_INLINE Product<V> sum() const { return sum_; }

  ALWAYS_INLINE static V low_half_times_modulus(V value) {
    return K::template multiply<false>(value, broadcast<V>(OneBlock{polyval_modulus, 0}));
  }

 private:
  Product<V> sum_{};
};

// In each 64-bit word, the integer product of the low 32 bits.
template <typename V>
ALWAYS_INLINE inline V widening_product(V one, V other) {
#ifdef __AVX2__
  if constexpr (lanes_of<V> == 2) return V(_mm256_mul_epu32(__m256i(one), __m256i(other)));
#endif
#ifdef __SSE2__
  if constexpr (lanes_of<V> == 1) return V(_mm_mul_epu32(__m128i(one), __m128i(other)));
#endif
#ifdef __ARM_NEON
  if constexpr (lanes_of<V> == 1) {
    return V(vmull_u32(vmovn_u64(uint64x2_t(one)), vmovn_u64(uint64x2_t(other))));
  }
#endif
  return generate<V>([&](std::size_t i) ALWAYS_INLINE {
    return std::uint64_t{static_cast<std::uint32_t>(one[i])} * static_cast<std::uint32_t>(other[i]);
  });
}

// The same without carries. With every fourth bit kept, no carry reaches the next that is kept.
template <typename V>
ALWAYS_INLINE inline V carryless_32(V one, V other) {
  constexpr std::uint64_t spaced = 0x1111111111111111;
  V product{};
  UNROLLED for (int phase = 0; phase < 4; ++phase) {
    V sum{};
    UNROLLED for (int i = 0; i < 4; ++i) {
      sum ^= widening_product(one & spaced << i, other & spaced << (phase - i + 4) % 4);
    }
    product |= sum & spaced << phase;
  }
  return product;
}

// In constant time, from integer multiplications of whole vectors. Each product of halves is split
// by Karatsuba again, and the nine pieces are summed apart and joined only at the end.
template <typename V>
class SoftwareProducts {
 public:
  [[gnu::noinline]] void add(V value, V factor, V folded_factor) {
    lows_ ^= carryless_32(value, factor);
    highs_ ^= carryless_32(value >> 32, factor >> 32);
    middles_ ^= carryless_32(value ^ value >> 32, factor ^ factor >> 32);
    const V folded = fold(value);
    folded_ends_ ^= carryless_32(halves_of<false>(folded, folded >> 32),
                                 halves_of<false>(folded_factor, folded_factor >> 32));
    folded_middle_ ^= carryless_32(folded ^ folded >> 32, folded_factor ^ folded_factor >> 32);
  }

  ALWAYS_INLINE void add_two(const V (&values)[2], const V (&factors)[2], const V (&folded)[2]) {
    for (int i = 0; i < 2; ++i) add(values[i], factors[i], folded[i]);
  }

  ALWAYS_INLINE Product<V> sum() const {
    const V cross = middles_ ^ lows_ ^ highs_;
    const V low_words = lows_ ^ cross << 32;
    const V high_words = highs_ ^ cross >> 32;
    const V folded_cross = folded_middle_ ^ folded_ends_ ^ swap_halves(folded_ends_);
    return {halves_of<false>(low_words, high_words),
            folded_ends_ ^ halves_of<false>(folded_cross << 32, folded_cross >> 32),
            halves_of<true>(low_words, high_words)};
  }

  ALWAYS_INLINE static V low_half_times_modulus(V value) {
    return halves_of<false>(value << 63 ^ value << 62 ^ value << 57,
                            value >> 1 ^ value >> 2 ^ value >> 7);
  }

 private:
  // In each block, the first word is of the low halves' product and the second of the high ones'.
  V lows_{}, middles_{}, highs_{};
  // Of the middle product: its low piece and its high one; and its own middle.
  V folded_ends_{}, folded_middle_{};
};

template <typename K, typename V>
using Products = std::conditional_t<K::in_hardware, HardwareProducts<K, V>, SoftwareProducts<V>>;

}  // namespace
}  // namespace aesbench::native
