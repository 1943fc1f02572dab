// What the computing instructions do to one thread's operands.
#pragma once

#include <bit>
#include <cstdint>

#include "common/tables.hpp"
#include "vortex/isa/instruction.hpp"

namespace aesbench::vortex {

constexpr std::int64_t as_signed(std::uint32_t value) { return static_cast<std::int32_t>(value); }

// Bit i of the result is bit source(i) of `value`.
template <typename Source>
constexpr std::uint32_t permute_bits(std::uint32_t value, Source source) {
  std::uint32_t result = 0;
  for (unsigned i = 0; i < 32; ++i) result |= ((value >> source(i)) & 1) << i;
  return result;
}

// Bits four apart multiply as integers with no carry reaching the next.
constexpr std::uint64_t carry_less_product(std::uint64_t a, std::uint64_t b) {
  constexpr std::uint64_t spaced = 0x1111'1111'1111'1111;
  std::uint64_t product = 0;
#pragma GCC unroll 4
  for (unsigned phase = 0; phase < 4; ++phase) {
    std::uint64_t sum = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i) sum ^= (a & spaced << i) * (b & spaced << (phase - i) % 4);
    product |= sum & spaced << phase;
  }
  return product;
}

// Calls `apply` with the instruction's function of rs1 and rs2, so that the choice is made once for
// all threads. Returns false if there is no such function.
template <typename Apply>
__attribute__((always_inline)) inline bool with_operation(const Instruction& instruction,
                                                          std::uint32_t pc, Apply&& apply) {
  using std::rotl, std::rotr;
  using Word = std::uint32_t;
  const Word imm = instruction.immediate;
  const auto aes = [imm](const auto& table) {
    return [&table, shift = static_cast<int>(8 * imm)](Word a, Word b) {
      return a ^ rotl(Word{table[(b >> shift) & 0xff]}, shift);
    };
  };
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

    case Op::aes32esi: apply(aes(common::sbox)); break;
    case Op::aes32esmi: apply(aes(common::encrypt_table)); break;
    case Op::aes32dsi: apply(aes(common::inverse_sbox)); break;
    case Op::aes32dsmi: apply(aes(common::decrypt_table)); break;

    case Op::sha256sum0:
      apply([](Word a, Word) { return rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22); }); break;
    case Op::sha256sum1:
      apply([](Word a, Word) { return rotr(a, 6) ^ rotr(a, 11) ^ rotr(a, 25); }); break;
    case Op::sha256sig0:
      apply([](Word a, Word) { return rotr(a, 7) ^ rotr(a, 18) ^ a >> 3; }); break;
    case Op::sha256sig1:
      apply([](Word a, Word) { return rotr(a, 17) ^ rotr(a, 19) ^ a >> 10; }); break;
    case Op::sha512sum0r:
      apply([](Word a, Word b) { return a << 25 ^ a << 30 ^ a >> 28 ^ b >> 7 ^ b >> 2 ^ b << 4; });
      break;
    case Op::sha512sum1r:
      apply([](Word a, Word b) { return a << 23 ^ a >> 14 ^ a >> 18 ^ b >> 9 ^ b << 18 ^ b << 14; });
      break;
    case Op::sha512sig0l:
      apply([](Word a, Word b) { return a >> 1 ^ a >> 7 ^ a >> 8 ^ b << 31 ^ b << 25 ^ b << 24; });
      break;
    case Op::sha512sig0h:
      apply([](Word a, Word b) { return a >> 1 ^ a >> 7 ^ a >> 8 ^ b << 31 ^ b << 24; }); break;
    case Op::sha512sig1l:
      apply([](Word a, Word b) { return a << 3 ^ a >> 6 ^ a >> 19 ^ b >> 29 ^ b << 26 ^ b << 13; });
      break;
    case Op::sha512sig1h:
      apply([](Word a, Word b) { return a << 3 ^ a >> 6 ^ a >> 19 ^ b >> 29 ^ b << 13; }); break;

    case Op::ror: apply([](Word a, Word b) { return rotr(a, static_cast<int>(b & 31)); }); break;
    case Op::rol: apply([](Word a, Word b) { return rotl(a, static_cast<int>(b & 31)); }); break;
    case Op::rori: apply([=](Word a, Word) { return rotr(a, static_cast<int>(imm)); }); break;
    case Op::andn: apply([](Word a, Word b) { return a & ~b; }); break;
    case Op::orn: apply([](Word a, Word b) { return a | ~b; }); break;
    case Op::xnor: apply([](Word a, Word b) { return a ^ ~b; }); break;
    case Op::pack: apply([](Word a, Word b) { return (a & 0xffff) | b << 16; }); break;
    case Op::packh: apply([](Word a, Word b) { return (a & 0xff) | (b & 0xff) << 8; }); break;
    case Op::rev8: apply([](Word a, Word) { return __builtin_bswap32(a); }); break;
    case Op::brev8:
      apply([](Word a, Word) { return permute_bits(a, [](Word i) { return i ^ 7; }); }); break;
    case Op::zip:
      apply([](Word a, Word) { return permute_bits(a, [](Word i) { return i / 2 + i % 2 * 16; }); });
      break;
    case Op::unzip:
      apply([](Word a, Word) { return permute_bits(a, [](Word i) { return i % 16 * 2 + i / 16; }); });
      break;

    case Op::clmul: apply([](Word a, Word b) { return carry_less_product(a, b); }); break;
    case Op::clmulh: apply([](Word a, Word b) { return carry_less_product(a, b) >> 32; }); break;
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
