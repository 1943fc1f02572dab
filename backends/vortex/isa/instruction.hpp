// Decoding: RV32IM, Zicsr, the SIMT instructions of Vortex in 2021, and those in extensions.cpp.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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
  tmc, wspawn, split, join, bar,
  extension,
};
// clang-format on

// Which operands an instruction has, and where they lie in its word.
enum class Format : std::uint8_t {
  registers,
  three_registers,  // RISC-V's R4 type, with funct2 as an immediate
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
enum class Unit : std::uint8_t { alu, extension, multiply, divide, branch, load, store, simt };

// The instruction sets that have an instruction, a bit for each.
using IsaSet = std::uint8_t;

constexpr IsaSet only(Isa isa) { return 1U << static_cast<unsigned>(isa); }

inline constexpr IsaSet since_zbkc = only(Isa::zbkc) | only(Isa::custom);
inline constexpr IsaSet since_ratified = only(Isa::ratified) | since_zbkc;
inline constexpr IsaSet every_isa = only(Isa::paper) | since_ratified;

// As vortex.isa spells them, in the order of Isa.
inline constexpr std::string_view isa_names[] = {"paper", "ratified", "zbkc", "custom"};

struct Extension;

struct Encoding {
  Op op;
  std::string_view name;
  std::uint32_t word;  // with every operand zero
  Format format;
  Unit unit;
  IsaSet sets = every_isa;
  const Extension* extension = nullptr;
};

// An operand that the instruction lacks is x0.
struct Instruction {
  Op op = Op::illegal;
  Unit unit = Unit::alu;
  std::uint8_t rd = 0;
  std::uint8_t rs1 = 0;
  std::uint8_t rs2 = 0;
  std::uint8_t rs3 = 0;
  IsaSet sets = 0;
  std::uint32_t immediate = 0;  // sign-extended; or the byte select, or the CSR's number
  std::uint32_t word = 0;
  const Extension* extension = nullptr;
};

// Those of the base set and of `entries`. Throws InputError for an entry that cannot work.
std::vector<Encoding> encodings_with(std::span<const Extension> entries);

// With every entry of extensions.cpp.
std::span<const Encoding> encodings();

Instruction decode(std::uint32_t word);

std::string disassemble(const Instruction& instruction, std::uint32_t pc);

}  // namespace aesbench::vortex
