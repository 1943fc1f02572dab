// A kernel's ELF file, checked, laid out and decoded once.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "vortex/isa/instruction.hpp"

namespace aesbench::vortex {

inline constexpr std::uint32_t code_address = 0x8000'0000;
inline constexpr std::uint32_t max_program_bytes = 4U << 20;

struct Program {
  struct Range {
    std::uint32_t address = 0;
    std::uint32_t bytes = 0;

    bool holds(std::uint32_t other) const { return other - address < bytes; }
  };
  struct Function {
    std::string name;
    Range range;
  };

  std::string file;
  std::vector<std::uint8_t> image;  // from code_address; whole words
  std::vector<Instruction> code;    // from code_address
  std::vector<Range> writable;
  std::vector<Function> functions;  // by address; none if the file is stripped
};

// Throws InputError with the cause.
Program parse_program(std::string_view file);

// Disassembly of all but the functions that `hidden` picks by name.
std::string listing(const Program& program, const std::function<bool(std::string_view)>& hidden);

}  // namespace aesbench::vortex
