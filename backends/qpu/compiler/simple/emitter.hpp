// Writes statements as assembly. It meets the hardware's demands in the plainest way: a move to r0
// where two operands need one port, and nops for hazards and delay slots.
#pragma once

#include "qpu/compiler/listing.hpp"
#include "qpu/compiler/simple/statement.hpp"

namespace aesbench::qpu::simple {

// Their variables must have registers.
void emit(const Statements& statements, Listing& listing);

}  // namespace aesbench::qpu::simple
