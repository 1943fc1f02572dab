#include "vortex/isa/instruction.hpp"

#include <fmt/format.h>

#include "aesbench/error.hpp"
#include "vortex/bits.hpp"
#include "vortex/isa/extensions.hpp"

namespace aesbench::vortex {
namespace {

constexpr Encoding base_set[] = {
    {Op::lui, "lui", 0x00000037, Format::upper, Unit::alu},
    {Op::auipc, "auipc", 0x00000017, Format::upper, Unit::alu},
    {Op::jal, "jal", 0x0000006f, Format::jump, Unit::branch},
    {Op::jalr, "jalr", 0x00000067, Format::load, Unit::branch},
    {Op::beq, "beq", 0x00000063, Format::branch, Unit::branch},
    {Op::bne, "bne", 0x00001063, Format::branch, Unit::branch},
    {Op::blt, "blt", 0x00004063, Format::branch, Unit::branch},
    {Op::bge, "bge", 0x00005063, Format::branch, Unit::branch},
    {Op::bltu, "bltu", 0x00006063, Format::branch, Unit::branch},
    {Op::bgeu, "bgeu", 0x00007063, Format::branch, Unit::branch},
    {Op::lb, "lb", 0x00000003, Format::load, Unit::load},
    {Op::lh, "lh", 0x00001003, Format::load, Unit::load},
    {Op::lw, "lw", 0x00002003, Format::load, Unit::load},
    {Op::lbu, "lbu", 0x00004003, Format::load, Unit::load},
    {Op::lhu, "lhu", 0x00005003, Format::load, Unit::load},
    {Op::sb, "sb", 0x00000023, Format::store, Unit::store},
    {Op::sh, "sh", 0x00001023, Format::store, Unit::store},
    {Op::sw, "sw", 0x00002023, Format::store, Unit::store},
    {Op::addi, "addi", 0x00000013, Format::immediate, Unit::alu},
    {Op::slti, "slti", 0x00002013, Format::immediate, Unit::alu},
    {Op::sltiu, "sltiu", 0x00003013, Format::immediate, Unit::alu},
    {Op::xori, "xori", 0x00004013, Format::immediate, Unit::alu},
    {Op::ori, "ori", 0x00006013, Format::immediate, Unit::alu},
    {Op::andi, "andi", 0x00007013, Format::immediate, Unit::alu},
    {Op::slli, "slli", 0x00001013, Format::shift, Unit::alu},
    {Op::srli, "srli", 0x00005013, Format::shift, Unit::alu},
    {Op::srai, "srai", 0x40005013, Format::shift, Unit::alu},
    {Op::add, "add", 0x00000033, Format::registers, Unit::alu},
    {Op::sll, "sll", 0x00001033, Format::registers, Unit::alu},
    {Op::slt, "slt", 0x00002033, Format::registers, Unit::alu},
    {Op::sltu, "sltu", 0x00003033, Format::registers, Unit::alu},
    {Op::bit_xor, "xor", 0x00004033, Format::registers, Unit::alu},
    {Op::srl, "srl", 0x00005033, Format::registers, Unit::alu},
    {Op::bit_or, "or", 0x00006033, Format::registers, Unit::alu},
    {Op::bit_and, "and", 0x00007033, Format::registers, Unit::alu},
    {Op::sub, "sub", 0x40000033, Format::registers, Unit::alu},
    {Op::sra, "sra", 0x40005033, Format::registers, Unit::alu},
    {Op::fence, "fence", 0x0000000f, Format::fence, Unit::alu},
    {Op::mul, "mul", 0x02000033, Format::registers, Unit::multiply},
    {Op::mulh, "mulh", 0x02001033, Format::registers, Unit::multiply},
    {Op::mulhsu, "mulhsu", 0x02002033, Format::registers, Unit::multiply},
    {Op::mulhu, "mulhu", 0x02003033, Format::registers, Unit::multiply},
    {Op::div, "div", 0x02004033, Format::registers, Unit::divide},
    {Op::divu, "divu", 0x02005033, Format::registers, Unit::divide},
    {Op::rem, "rem", 0x02006033, Format::registers, Unit::divide},
    {Op::remu, "remu", 0x02007033, Format::registers, Unit::divide},
    {Op::csrrw, "csrrw", 0x00001073, Format::csr, Unit::alu},
    {Op::csrrs, "csrrs", 0x00002073, Format::csr, Unit::alu},
    {Op::csrrc, "csrrc", 0x00003073, Format::csr, Unit::alu},
    {Op::csrrwi, "csrrwi", 0x00005073, Format::csr_immediate, Unit::alu},
    {Op::csrrsi, "csrrsi", 0x00006073, Format::csr_immediate, Unit::alu},
    {Op::csrrci, "csrrci", 0x00007073, Format::csr_immediate, Unit::alu},
    {Op::tmc, "tmc", 0x0000006b, Format::simt_one, Unit::simt},
    {Op::wspawn, "wspawn", 0x0000106b, Format::simt_two, Unit::simt},
    {Op::split, "split", 0x0000206b, Format::simt_one, Unit::simt},
    {Op::join, "join", 0x0000306b, Format::simt_none, Unit::simt},
    {Op::bar, "bar", 0x0000406b, Format::simt_two, Unit::simt},
};

constexpr std::uint32_t opcode_bits = 0x0000007f;
constexpr std::uint32_t rd_bits = 0x00000f80;
constexpr std::uint32_t rs1_bits = 0x000f8000;
constexpr std::uint32_t rs2_bits = 0x01f00000;
constexpr std::uint32_t rs3_bits = 0xf8000000;

constexpr std::uint32_t register_bits(Format format) {
  switch (format) {
    case Format::three_registers:
      return rd_bits | rs1_bits | rs2_bits | rs3_bits;
    case Format::registers:
    case Format::aes:
      return rd_bits | rs1_bits | rs2_bits;
    case Format::immediate:
    case Format::shift:
    case Format::unary:
    case Format::load:
    case Format::csr:
      return rd_bits | rs1_bits;
    case Format::upper:
    case Format::jump:
    case Format::csr_immediate:
      return rd_bits;
    case Format::store:
    case Format::branch:
    case Format::draft_aes:
    case Format::simt_two:
      return rs1_bits | rs2_bits;
    case Format::simt_one:
      return rs1_bits;
    default:
      return 0;
  }
}

constexpr std::uint32_t immediate_bits(Format format) {
  switch (format) {
    case Format::immediate:
    case Format::load:
    case Format::csr:
      return 0xfff00000;
    case Format::csr_immediate:
      return 0xfff00000 | rs1_bits;
    case Format::shift:
      return rs2_bits;
    case Format::aes:
    case Format::draft_aes:
      return 0xc0000000;
    case Format::three_registers:
      return 0x06000000;
    case Format::upper:
    case Format::jump:
      return 0xfffff000;
    case Format::store:
    case Format::branch:
      return 0xfe000000 | rd_bits;
    case Format::fence:
      return 0xffff8000 | rd_bits;
    default:
      return 0;
  }
}

std::uint32_t immediate_of(Format format, std::uint32_t word) {
  const auto field = [word](unsigned from, unsigned count) {
    return (word >> from) & low_bits(count);
  };
  const std::uint32_t sign = 0 - field(31, 1);
  switch (format) {
    case Format::immediate:
    case Format::load:
      return sign << 11 | field(20, 11);
    case Format::csr:
    case Format::csr_immediate:
      return field(20, 12);
    case Format::shift:
      return field(20, 5);
    case Format::aes:
    case Format::draft_aes:
      return field(30, 2);
    case Format::three_registers:
      return field(25, 2);
    case Format::upper:
      return field(12, 20) << 12;
    case Format::store:
      return sign << 11 | field(25, 6) << 5 | field(7, 5);
    case Format::branch:
      return sign << 12 | field(7, 1) << 11 | field(25, 6) << 5 | field(8, 4) << 1;
    case Format::jump:
      return sign << 20 | field(12, 8) << 12 | field(20, 1) << 11 | field(21, 10) << 1;
    default:
      return 0;
  }
}

// Takes rd, rs1, rs2, the immediate, its target, its upper part, a CSR's small operand and rs3.
std::string_view syntax(Format format) {
  switch (format) {
    case Format::registers:
      return " x{0}, x{1}, x{2}";
    case Format::three_registers:
      return " x{0}, x{1}, x{2}, x{7}, {3}";
    case Format::immediate:
    case Format::shift:
      return " x{0}, x{1}, {3}";
    case Format::unary:
      return " x{0}, x{1}";
    case Format::aes:
      return " x{0}, x{1}, x{2}, {3}";
    case Format::draft_aes:
      return " x{1}, x{2}, {3}";
    case Format::upper:
      return " x{0}, {5:#x}";
    case Format::load:
      return " x{0}, {3}(x{1})";
    case Format::store:
      return " x{2}, {3}(x{1})";
    case Format::branch:
      return " x{1}, x{2}, {4:#x}";
    case Format::jump:
      return " x{0}, {4:#x}";
    case Format::csr:
      return " x{0}, {3:#x}, x{1}";
    case Format::csr_immediate:
      return " x{0}, {3:#x}, {6}";
    case Format::simt_one:
      return " x{1}";
    case Format::simt_two:
      return " x{1}, x{2}";
    default:
      return "";
  }
}

std::uint32_t operand_bits(Format format) { return register_bits(format) | immediate_bits(format); }

const Encoding* find_encoding(std::uint32_t word) {
  for (const Encoding& encoding : encodings()) {
    if (((word ^ encoding.word) & opcode_bits) != 0) continue;
    if ((word & ~operand_bits(encoding.format)) == encoding.word) return &encoding;
  }
  return nullptr;
}

void check_entry(const Extension& entry, std::span<const Encoding> others) {
  const auto refuse = [&](const std::string& reason) {
    throw InputError(
        fmt::format("the entry `{}` in backends/vortex/isa/extensions.cpp {}", entry.name, reason));
  };
  const std::uint32_t operands = operand_bits(entry.format);
  if ((entry.word & operands) != 0) {
    refuse(
        fmt::format("sets the bits {:#010x}, which belong to its operands", entry.word & operands));
  }
  if (const unsigned cycles = entry.latency.on({}); cycles < min_latency || cycles > max_latency) {
    refuse(fmt::format("has a latency of {}; it must be from {} to {}", cycles, min_latency,
                       max_latency));
  }
  for (const Encoding& other : others) {
    const std::uint32_t fixed_in_both = ~(operands | operand_bits(other.format));
    if (((entry.word ^ other.word) & fixed_in_both) != 0) continue;
    refuse(fmt::format("shares the word {:#010x} with `{}`", entry.word | other.word, other.name));
  }
}

}  // namespace

std::vector<Encoding> encodings_with(std::span<const Extension> entries) {
  std::vector<Encoding> all(std::begin(base_set), std::end(base_set));
  for (const Extension& entry : entries) {
    check_entry(entry, all);
    all.push_back(
        {Op::extension, entry.name, entry.word, entry.format, Unit::extension, entry.sets, &entry});
  }
  return all;
}

std::span<const Encoding> encodings() {
  static const std::vector<Encoding> all = encodings_with(extensions());
  return all;
}

Instruction decode(std::uint32_t word) {
  const Encoding* encoding = find_encoding(word);
  if (encoding == nullptr) return {.word = word};
  const std::uint32_t registers = word & register_bits(encoding->format);
  const auto rd = static_cast<std::uint8_t>((registers & rd_bits) >> 7);
  const auto rs1 = static_cast<std::uint8_t>((registers & rs1_bits) >> 15);
  return {.op = encoding->op,
          .unit = encoding->unit,
          .rd = encoding->format == Format::draft_aes ? rs1 : rd,
          .rs1 = rs1,
          .rs2 = static_cast<std::uint8_t>((registers & rs2_bits) >> 20),
          .rs3 = static_cast<std::uint8_t>((registers & rs3_bits) >> 27),
          .sets = encoding->sets,
          .immediate = immediate_of(encoding->format, word),
          .word = word,
          .extension = encoding->extension};
}

std::string disassemble(const Instruction& instruction, std::uint32_t pc) {
  const Encoding* encoding = find_encoding(instruction.word);
  if (encoding == nullptr) return fmt::format(".word {:#010x}", instruction.word);
  const std::uint32_t immediate = instruction.immediate;
  return std::string(encoding->name) +
         fmt::format(fmt::runtime(syntax(encoding->format)), instruction.rd, instruction.rs1,
                     instruction.rs2, static_cast<std::int32_t>(immediate), pc + immediate,
                     immediate >> 12, (instruction.word & rs1_bits) >> 15, instruction.rs3);
}

}  // namespace aesbench::vortex
