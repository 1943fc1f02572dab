// An instruction as the machine runs it: decoded and checked once.
#pragma once

#include <cstdint>

#include "qpu/isa/instruction.hpp"

namespace aesbench::qpu {

// Whatever an operand can name has a cell in one array, after the 64 file registers.
namespace cell {
inline constexpr std::uint8_t r0 = 64;
inline constexpr std::uint8_t r4 = r0 + select_r4;
inline constexpr std::uint8_t r5 = r0 + select_r5;
inline constexpr std::uint8_t port_a = 70;  // what a peripheral answered
inline constexpr std::uint8_t port_b = 71;
inline constexpr std::uint8_t unpacked = 72;
inline constexpr std::uint8_t add_output = 73;  // on its way to a peripheral, or nowhere
inline constexpr std::uint8_t mul_output = 74;
inline constexpr std::uint8_t lane_number = 75;
inline constexpr std::uint8_t qpu_number = 76;
inline constexpr std::uint8_t small_immediates = 77;
inline constexpr unsigned count = small_immediates + 64;
}  // namespace cell

struct Step {
  std::uint64_t file_reads = 0;
  std::uint64_t file_writes = 0;
  std::uint8_t rotation_reads = 0;  // bit n: the rotation depends on accumulator n
  std::uint8_t accumulator_writes = 0;
  std::uint8_t add_x = 0, add_y = 0, add_to = cell::add_output;
  std::uint8_t mul_x = 0, mul_y = 0, mul_to = cell::mul_output;
  std::uint8_t unpack_from = 0;
  bool plain = false;  // registers to registers, in every lane, and nothing else
  bool rotates = false;
  bool within_quads = false;
  bool reads_peripheral = false;
  bool writes_peripheral = false;
  bool shared = false;  // other QPUs can tell when it runs
  bool tests_carry = false;
  bool barred_at_end = false;
  Instruction in;
  const char* fault = nullptr;  // why it must not run
};

Step prepare(std::uint64_t word);

}  // namespace aesbench::qpu
