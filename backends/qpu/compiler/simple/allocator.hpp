// Register allocation by QPULib's rules. A value that only the next statement reads goes through
// r1. Every other variable gets a file, by the votes of the statements that read it, and then the
// lowest register there that holds nothing live beside it.
#pragma once

#include "qpu/compiler/simple/statement.hpp"

namespace aesbench::qpu::simple {

// Replaces each variable by r1, or by one of the first `usable` registers of a file.
void allocate_registers(Statements& statements, unsigned variables, unsigned usable);

}  // namespace aesbench::qpu::simple
