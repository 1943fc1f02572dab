// Between text and machine code. The syntax is the instruction subset of vc4asm's, with `mov`,
// `name:` labels, `#` comments and `.long` (or `.word`) for a raw instruction.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "qpu/isa/instruction.hpp"

namespace aesbench::qpu {

using Code = std::vector<std::uint64_t>;

// Throws InputError with the line and the cause.
Code assemble(std::string_view source);

// Text that assembles to the same word.
std::string disassemble(std::uint64_t word);

constexpr bool is_unary(AddOp op) {
  return op == AddOp::ftoi || op == AddOp::itof || op == AddOp::bit_not || op == AddOp::clz;
}

}  // namespace aesbench::qpu
