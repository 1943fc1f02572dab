// A user's program: raw little-endian instructions, or assembly text.
#pragma once

#include <string_view>

#include "qpu/isa/assembly.hpp"

namespace aesbench::qpu {

inline constexpr std::size_t largest_program_file = std::size_t{1} << 20;

// Throws InputError for what is not a whole QPU program.
Code parse_program(std::string_view contents);

}  // namespace aesbench::qpu
