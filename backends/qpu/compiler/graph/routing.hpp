// Brings a node's operands to the newest instruction.
//
// A temporary gets its bank only when it is first read, since that is when the ports' needs are
// known. An operand that is stuck in the wrong bank is copied by an earlier, half-empty
// instruction. Each way is a route with a cost, and the cheapest pair that fits is taken.
#pragma once

#include "qpu/compiler/graph/timetable.hpp"

namespace aesbench::qpu {

// `row` is the draft of that instruction. False, with nothing changed, if no pair fits.
bool route_operands(Timetable& table, int node, Row& row);

}  // namespace aesbench::qpu
