// XTS tweaks as vectors: each quad holds one, low word first.
#pragma once

#include "qpu/compiler/graph/scheduler.hpp"
#include "qpu/kernels/idioms.hpp"

namespace aesbench::qpu::tweaks {

// All ones in the first column, and 0 elsewhere; 0x87 in the first column, and 1 elsewhere.
inline constexpr Register first_column = rb(31), carry_factor = ra(31);

// With four times the lane's column in r3.
inline void set_up(Listing& listing) {
  listing.line("sub r0, r3, 1");
  listing.line("asr r0, r0, -1");
  listing.line("ldi r1, 0x86");
  listing.line("and r1, r1, r0; mov {}, r0", first_column.name());
  listing.line("add {}, r1, 1", carry_factor.name());
}

// Each word takes the top bit of the one before. In the first word, that bit counts as 0x87.
inline Value doubled(Graph& graph, Value tweak) {
  const Value top_bit = graph.shift(AddOp::shr, graph.rotate_quads(tweak, 1), 31);
  const Value carry = graph.apply(MulOp::mul24, top_bit, graph.read(carry_factor));
  return (tweak + tweak) ^ carry;
}

// The power is at most 24, so that what wraps round, times 0x87, fits the first word.
inline Value times_x_to(Graph& graph, Value tweak, Value power) {
  // The word before, shifted right by 32 - power: by 1 and then 31 - power, as the power may be 0.
  const Value halved = graph.shift(AddOp::shr, graph.rotate_quads(tweak, 1), 1);
  const Value carry = graph.apply(AddOp::shr, halved, graph.apply(AddOp::bit_xor, power, -1));
  const Value wrapped = graph.mask_bytes(carry, graph.read(first_column));
  const Value times_128 = graph.shift(AddOp::shl, wrapped, 7);
  const Value times_4 = graph.apply(MulOp::mul24, wrapped, 4);
  const Value times_2 = graph.apply(MulOp::mul24, wrapped, 2);
  return graph.apply(AddOp::shl, tweak, power) ^ carry ^ times_2 ^ times_4 ^ times_128;
}

}  // namespace aesbench::qpu::tweaks
