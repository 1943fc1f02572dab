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

constexpr std::uint32_t without_lowest_bit(std::uint32_t mask) { return mask & (mask - 1); }

// The first set bit above `last`, wrapping round: a round-robin arbiter's choice.
template <typename Mask>
constexpr unsigned next_in_turn(Mask mask, unsigned last) {
  const Mask above = mask & (~Mask{1} << last);
  return lowest_bit(above != 0 ? above : mask);
}

template <typename Visit>
__attribute__((always_inline)) inline void for_each_bit(std::uint32_t mask, Visit&& visit) {
  for (; mask != 0; mask = without_lowest_bit(mask)) visit(lowest_bit(mask));
}

// The same for a warp's threads. Most often they are the default machine's four, all on, and the
// host then runs far faster without the loop.
template <typename Visit>
__attribute__((always_inline)) inline void for_each_thread(std::uint32_t mask, Visit&& visit) {
  if (mask != low_bits(4)) return for_each_bit(mask, visit);
#pragma GCC unroll 4
  for (unsigned thread = 0; thread < 4; ++thread) visit(thread);
}

// All ones if `condition` holds. A host guesses badly at branches on a pipeline's state.
constexpr std::uint32_t mask_if(bool condition) {
  return 0 - static_cast<std::uint32_t>(condition);
}

}  // namespace aesbench::vortex
