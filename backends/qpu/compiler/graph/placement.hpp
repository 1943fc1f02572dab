// Puts nodes in a timetable's newest instruction, by the rules of what may share one.
#pragma once

#include "qpu/compiler/graph/timetable.hpp"

namespace aesbench::qpu {

// Whether all that the node reads or waits for lies far enough back.
bool is_ready(const Timetable& table, int node);

// False, with the table unchanged, if the node does not fit.
bool place(Timetable& table, int node, Alu alu);

void start_next_instruction(Timetable& table);

}  // namespace aesbench::qpu
