// XTS tweaks as vectors: each quad holds one, low word first.
#pragma once

#include "qpu/kernels/listing.hpp"

namespace aesbench::qpu::tweaks {

// They use these two before the job reads its number into them.
inline constexpr Register first_column = rb(31), carry_factor = ra(31);

// With four times the lane's column in r3.
inline void set_up(Listing& listing) {
  listing.line("sub r0, r3, 1");
  listing.line("asr r0, r0, -1");
  listing.line("ldi r1, 0x86");
  listing.line("and r1, r1, r0; mov {}, r0", first_column.name());
  listing.line("add {}, r1, 1", carry_factor.name());
}

inline Value doubled(Graph& graph, Value tweak) {
  const Value carry = graph.apply(AddOp::shr, graph.rotate_quads(tweak, 1), -1);
  return (tweak + tweak) ^ graph.apply(MulOp::mul24, carry, graph.read(carry_factor));
}

// The power is at most 24, so that what wraps round, times 0x87, fits the first word.
inline Value times_x_to(Graph& graph, Value tweak, Value power) {
  const Value halved = graph.apply(AddOp::shr, graph.rotate_quads(tweak, 1), 1);
  const Value carry = graph.apply(AddOp::shr, halved, graph.apply(AddOp::bit_xor, power, -1));
  const Value wrapped = graph.mask_bytes(carry, graph.read(first_column));
  return graph.apply(AddOp::shl, tweak, power) ^ carry ^ graph.apply(MulOp::mul24, wrapped, 2) ^
         graph.apply(MulOp::mul24, wrapped, 4) ^ graph.apply(AddOp::shl, wrapped, 7);
}

}  // namespace aesbench::qpu::tweaks
