// Decoding: RV32IM, Zicsr, Zkne, Zknd, Zknh, Zbkb, Zbkc, the paper's draft of aes32, and the SIMT
// instructions of Vortex in 2021.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "vortex/config.hpp"

namespace aesbench::vortex {

// clang-format off
enum class Op : std::uint8_t {
  illegal,
  lui, auipc, jal, jalr, beq, bne, blt, bge, bltu, bgeu, lb, lh, lw, lbu, lhu, sb, sh, sw,
  addi, slti, sltiu, xori, ori, andi, slli, srli, srai,
  add, sll, slt, sltu, bit_xor, srl, bit_or, bit_and, sub, sra, fence,
  mul, mulh, mulhsu, mulhu, div, divu, rem, remu,
  csrrw, csrrs, csrrc, csrrwi, csrrsi, csrrci,
  aes32esi, aes32esmi, aes32dsi, aes32dsmi,
  sha256sum0, sha256sum1, sha256sig0, sha256sig1,
  sha512sum0r, sha512sum1r, sha512sig0l, sha512sig0h, sha512sig1l, sha512sig1h,
  ror, rol, andn, orn, xnor, pack, packh, rori, brev8, rev8, zip, unzip,
  clmul, clmulh,
  tmc, wspawn, split, join, bar,
};
// clang-format on

// Which operands an instruction has, and where they lie in its word.
enum class Format : std::uint8_t {
  registers,
  immediate,
  shift,
  unary,
  aes,
  draft_aes,  // the result replaces rs1
  upper,
  load,
  store,
  branch,
  jump,
  fence,
  csr,
  csr_immediate,
  simt_none,
  simt_one,
  simt_two,
};

// All that timing knows of what an instruction does.
enum class Unit : std::uint8_t { alu, aes, multiply, clmul, divide, branch, load, store, simt };

// The instruction sets that have an instruction, a bit for each.
using IsaSet = std::uint8_t;

constexpr IsaSet only(Isa isa) { return 1U << static_cast<unsigned>(isa); }

inline constexpr IsaSet since_ratified = only(Isa::ratified) | only(Isa::zbkc);
inline constexpr IsaSet every_isa = only(Isa::paper) | since_ratified;

// As vortex.isa spells them, in the order of Isa.
inline constexpr std::string_view isa_names[] = {"paper", "ratified", "zbkc"};

struct Encoding {
  Op op;
  std::string_view name;
  std::uint32_t word;  // with every operand zero
  Format format;
  Unit unit;
  IsaSet sets = every_isa;
};

// An operand that the instruction lacks is x0.
struct Instruction {
  Op op = Op::illegal;
  Unit unit = Unit::alu;
  std::uint8_t rd = 0;
  std::uint8_t rs1 = 0;
  std::uint8_t rs2 = 0;
  IsaSet sets = 0;
  std::uint32_t immediate = 0;  // sign-extended; or the byte select, or the CSR's number
  std::uint32_t word = 0;
};

std::span<const Encoding> encodings();

Instruction decode(std::uint32_t word);

std::string disassemble(const Instruction& instruction, std::uint32_t pc);

}  // namespace aesbench::vortex
