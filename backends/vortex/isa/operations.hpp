// What the base set's computing instructions do to one thread's operands.
#pragma once

#include <cstdint>

#include "vortex/isa/instruction.hpp"

namespace aesbench::vortex {

constexpr std::int64_t as_signed(std::uint32_t value) { return static_cast<std::int32_t>(value); }

// Calls `apply` with the instruction's function of rs1 and rs2, so that the choice is made once for
// all threads. Returns false if there is no such function.
template <typename Apply>
__attribute__((always_inline)) inline bool with_operation(const Instruction& instruction,
                                                          std::uint32_t pc, Apply&& apply) {
  using Word = std::uint32_t;
  const Word imm = instruction.immediate;
  // In 64 bits the one overflowing division wraps to what RISC-V asks for.
  // clang-format off
  switch (instruction.op) {
    case Op::lui: apply([=](Word, Word) { return imm; }); break;
    case Op::auipc: apply([=](Word, Word) { return pc + imm; }); break;
    case Op::fence: apply([](Word, Word) { return 0; }); break;
    case Op::addi: apply([=](Word a, Word) { return a + imm; }); break;
    case Op::slti: apply([=](Word a, Word) { return as_signed(a) < as_signed(imm); }); break;
    case Op::sltiu: apply([=](Word a, Word) { return a < imm; }); break;
    case Op::xori: apply([=](Word a, Word) { return a ^ imm; }); break;
    case Op::ori: apply([=](Word a, Word) { return a | imm; }); break;
    case Op::andi: apply([=](Word a, Word) { return a & imm; }); break;
    case Op::slli: apply([=](Word a, Word) { return a << imm; }); break;
    case Op::srli: apply([=](Word a, Word) { return a >> imm; }); break;
    case Op::srai: apply([=](Word a, Word) { return as_signed(a) >> imm; }); break;
    case Op::add: apply([](Word a, Word b) { return a + b; }); break;
    case Op::sub: apply([](Word a, Word b) { return a - b; }); break;
    case Op::sll: apply([](Word a, Word b) { return a << (b & 31); }); break;
    case Op::srl: apply([](Word a, Word b) { return a >> (b & 31); }); break;
    case Op::sra: apply([](Word a, Word b) { return as_signed(a) >> (b & 31); }); break;
    case Op::slt: apply([](Word a, Word b) { return as_signed(a) < as_signed(b); }); break;
    case Op::sltu: apply([](Word a, Word b) { return a < b; }); break;
    case Op::bit_xor: apply([](Word a, Word b) { return a ^ b; }); break;
    case Op::bit_or: apply([](Word a, Word b) { return a | b; }); break;
    case Op::bit_and: apply([](Word a, Word b) { return a & b; }); break;

    case Op::mul: apply([](Word a, Word b) { return a * b; }); break;
    case Op::mulh: apply([](Word a, Word b) { return as_signed(a) * as_signed(b) >> 32; }); break;
    case Op::mulhsu: apply([](Word a, Word b) { return as_signed(a) * b >> 32; }); break;
    case Op::mulhu: apply([](Word a, Word b) { return std::uint64_t{a} * b >> 32; }); break;
    case Op::div: apply([](Word a, Word b) { return b ? as_signed(a) / as_signed(b) : -1; }); break;
    case Op::divu: apply([](Word a, Word b) { return b ? a / b : ~Word{0}; }); break;
    case Op::rem: apply([](Word a, Word b) { return b ? as_signed(a) % as_signed(b) : a; }); break;
    case Op::remu: apply([](Word a, Word b) { return b ? a % b : a; }); break;
    default: return false;
  }
  // clang-format on
  return true;
}

constexpr bool branch_taken(Op op, std::uint32_t a, std::uint32_t b) {
  switch (op) {
    case Op::beq:
      return a == b;
    case Op::bne:
      return a != b;
    case Op::blt:
      return as_signed(a) < as_signed(b);
    case Op::bge:
      return as_signed(a) >= as_signed(b);
    case Op::bltu:
      return a < b;
    default:
      return a >= b;
  }
}

}  // namespace aesbench::vortex
