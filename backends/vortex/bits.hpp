#pragma once

#include <bit>
#include <cstdint>

namespace aesbench::vortex {

constexpr std::uint32_t bit(unsigned index) { return std::uint32_t{1} << index; }

constexpr std::uint32_t low_bits(std::uint32_t count) { return count >= 32 ? ~0U : bit(count) - 1; }

template <typename Mask>
constexpr unsigned lowest_bit(Mask mask) {
  return static_cast<unsigned>(std::countr_zero(mask));
}

// The first set bit above `last`, wrapping round: a round-robin arbiter's choice.
template <typename Mask>
constexpr unsigned next_in_turn(Mask mask, unsigned last) {
  const Mask above = mask & (~Mask{1} << last);
  return lowest_bit(above != 0 ? above : mask);
}

template <typename Visit>
__attribute__((always_inline)) inline void for_each_bit(std::uint32_t mask, Visit&& visit) {
  for (; mask != 0; mask &= mask - 1) visit(lowest_bit(mask));
}

}  // namespace aesbench::vortex
