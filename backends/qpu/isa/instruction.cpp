#include "qpu/isa/instruction.hpp"

namespace aesbench::qpu {
namespace {

// The layout, stated once for both directions: field(member, lowest bit, width).
template <typename Fields, typename Visit>
void visit_fields(Fields& in, Visit field) {
  field(in.signal, 60, 4);
  field(in.swap, 44, 1);
  field(in.add.write, 38, 6);
  field(in.mul.write, 32, 6);
  if (!in.is_alu()) field(in.immediate, 0, 32);
  if (in.signal == Signal::branch) {
    field(in.branch_condition, 52, 4);
    field(in.relative, 51, 1);
    field(in.through_register, 50, 1);
    if (in.through_register) field(in.read_a, 45, 5);
    return;
  }
  field(in.pack_mul, 56, 1);
  field(in.pack, 52, 4);
  field(in.add.condition, 49, 3);
  field(in.mul.condition, 46, 3);
  field(in.set_flags, 45, 1);
  if (in.signal == Signal::load_immediate) {
    field(in.load_kind, 57, 3);
    return;
  }
  field(in.unpack, 57, 3);
  field(in.mul.op, 29, 3);
  field(in.add.op, 24, 5);
  field(in.read_a, 18, 6);
  field(in.read_b, 12, 6);
  field(in.add.x, 9, 3);
  field(in.add.y, 6, 3);
  field(in.mul.x, 3, 3);
  field(in.mul.y, 0, 3);
}

std::uint64_t file_bit(std::uint8_t address, bool space_b) {
  return address < file_registers ? std::uint64_t{1} << (address + (space_b ? 32 : 0)) : 0;
}

}  // namespace

std::uint64_t encode(const Instruction& instruction) {
  std::uint64_t word = 0;
  visit_fields(instruction, [&](auto value, int shift, int) {
    word |= static_cast<std::uint64_t>(value) << shift;
  });
  return word;
}

Instruction decode(std::uint64_t word) {
  Instruction instruction;
  visit_fields(instruction, [&]<typename Field>(Field& value, int shift, int width) {
    value = static_cast<Field>((word >> shift) & ((std::uint64_t{1} << width) - 1));
  });
  return instruction;
}

std::uint32_t small_immediate_value(std::uint8_t code) {
  constexpr std::uint32_t exponent_bias = 127;
  if (code < 16) return code;
  if (code < 32) return code - 32U;
  if (code < 40) return (exponent_bias + code - 32) << 23;
  if (code < 48) return (exponent_bias + code - 48) << 23;
  return code - 64U;
}

std::uint64_t file_reads(const Instruction& in) {
  const bool reads_b = in.signal != Signal::small_immediate;
  return file_bit(in.read_a, false) | (reads_b ? file_bit(in.read_b, true) : 0);
}

std::uint64_t file_writes(const Instruction& in) {
  const bool links = in.signal == Signal::branch;
  return (links || in.add.condition != Condition::never ? file_bit(in.add.write, in.swap) : 0) |
         (links || in.mul.condition != Condition::never ? file_bit(in.mul.write, !in.swap) : 0);
}

}  // namespace aesbench::qpu
