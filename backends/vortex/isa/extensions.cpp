// To add an instruction, add an entry to the list. docs/vortex.md has the recipe.
#include "vortex/isa/extensions.hpp"

#include <bit>

#include "common/tables.hpp"
#include "vortex/timing/parameters.hpp"

namespace aesbench::vortex {
namespace {

using std::rotl, std::rotr;

// Adds to rs1 what the table holds for one byte of rs2, at that byte's place.
template <typename Table>
constexpr std::uint32_t aes32(const Table& table, Operands x) {
  const int shift = static_cast<int>(8 * x.immediate);
  return x.rs1 ^ rotl(std::uint32_t{table[(x.rs2 >> shift) & 0xff]}, shift);
}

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

constexpr Extension extension_entries[] = {
    // Zkne and Zknd.
    {"aes32esi", 0x22000033, Format::aes, since_ratified, &Config::aes_latency,
     [](Operands x) { return aes32(common::sbox, x); }},
    {"aes32esmi", 0x26000033, Format::aes, since_ratified, &Config::aes_latency,
     [](Operands x) { return aes32(common::encrypt_table, x); }},
    {"aes32dsi", 0x2a000033, Format::aes, since_ratified, &Config::aes_latency,
     [](Operands x) { return aes32(common::inverse_sbox, x); }},
    {"aes32dsmi", 0x2e000033, Format::aes, since_ratified, &Config::aes_latency,
     [](Operands x) { return aes32(common::decrypt_table, x); }},

    // The paper's draft of them.
    {"aes32esi", 0x32000033, Format::draft_aes, only(Isa::paper), &Config::aes_latency,
     [](Operands x) { return aes32(common::sbox, x); }},
    {"aes32esmi", 0x36000033, Format::draft_aes, only(Isa::paper), &Config::aes_latency,
     [](Operands x) { return aes32(common::encrypt_table, x); }},
    {"aes32dsi", 0x3a000033, Format::draft_aes, only(Isa::paper), &Config::aes_latency,
     [](Operands x) { return aes32(common::inverse_sbox, x); }},
    {"aes32dsmi", 0x3e000033, Format::draft_aes, only(Isa::paper), &Config::aes_latency,
     [](Operands x) { return aes32(common::decrypt_table, x); }},

    // Zknh.
    {"sha256sum0", 0x10001013, Format::unary, every_isa, alu_latency,
     [](Operands x) { return rotr(x.rs1, 2) ^ rotr(x.rs1, 13) ^ rotr(x.rs1, 22); }},
    {"sha256sum1", 0x10101013, Format::unary, every_isa, alu_latency,
     [](Operands x) { return rotr(x.rs1, 6) ^ rotr(x.rs1, 11) ^ rotr(x.rs1, 25); }},
    {"sha256sig0", 0x10201013, Format::unary, every_isa, alu_latency,
     [](Operands x) { return rotr(x.rs1, 7) ^ rotr(x.rs1, 18) ^ x.rs1 >> 3; }},
    {"sha256sig1", 0x10301013, Format::unary, every_isa, alu_latency,
     [](Operands x) { return rotr(x.rs1, 17) ^ rotr(x.rs1, 19) ^ x.rs1 >> 10; }},
    {"sha512sum0r", 0x50000033, Format::registers, since_ratified, alu_latency,
     [](Operands x) {
       return x.rs1 << 25 ^ x.rs1 << 30 ^ x.rs1 >> 28 ^ x.rs2 >> 7 ^ x.rs2 >> 2 ^ x.rs2 << 4;
     }},
    {"sha512sum1r", 0x52000033, Format::registers, since_ratified, alu_latency,
     [](Operands x) {
       return x.rs1 << 23 ^ x.rs1 >> 14 ^ x.rs1 >> 18 ^ x.rs2 >> 9 ^ x.rs2 << 18 ^ x.rs2 << 14;
     }},
    {"sha512sig0l", 0x54000033, Format::registers, since_ratified, alu_latency,
     [](Operands x) {
       return x.rs1 >> 1 ^ x.rs1 >> 7 ^ x.rs1 >> 8 ^ x.rs2 << 31 ^ x.rs2 << 25 ^ x.rs2 << 24;
     }},
    {"sha512sig0h", 0x5c000033, Format::registers, since_ratified, alu_latency,
     [](Operands x) { return x.rs1 >> 1 ^ x.rs1 >> 7 ^ x.rs1 >> 8 ^ x.rs2 << 31 ^ x.rs2 << 24; }},
    {"sha512sig1l", 0x56000033, Format::registers, since_ratified, alu_latency,
     [](Operands x) {
       return x.rs1 << 3 ^ x.rs1 >> 6 ^ x.rs1 >> 19 ^ x.rs2 >> 29 ^ x.rs2 << 26 ^ x.rs2 << 13;
     }},
    {"sha512sig1h", 0x5e000033, Format::registers, since_ratified, alu_latency,
     [](Operands x) { return x.rs1 << 3 ^ x.rs1 >> 6 ^ x.rs1 >> 19 ^ x.rs2 >> 29 ^ x.rs2 << 13; }},

    // Zbkb.
    {"ror", 0x60005033, Format::registers, since_ratified, alu_latency,
     [](Operands x) { return rotr(x.rs1, static_cast<int>(x.rs2 & 31)); }},
    {"rol", 0x60001033, Format::registers, since_ratified, alu_latency,
     [](Operands x) { return rotl(x.rs1, static_cast<int>(x.rs2 & 31)); }},
    {"rori", 0x60005013, Format::shift, every_isa, alu_latency,
     [](Operands x) { return rotr(x.rs1, static_cast<int>(x.immediate)); }},
    {"andn", 0x40007033, Format::registers, since_ratified, alu_latency,
     [](Operands x) { return x.rs1 & ~x.rs2; }},
    {"orn", 0x40006033, Format::registers, since_ratified, alu_latency,
     [](Operands x) { return x.rs1 | ~x.rs2; }},
    {"xnor", 0x40004033, Format::registers, since_ratified, alu_latency,
     [](Operands x) { return x.rs1 ^ ~x.rs2; }},
    {"pack", 0x08004033, Format::registers, since_ratified, alu_latency,
     [](Operands x) { return (x.rs1 & 0xffff) | x.rs2 << 16; }},
    {"packh", 0x08007033, Format::registers, since_ratified, alu_latency,
     [](Operands x) { return (x.rs1 & 0xff) | (x.rs2 & 0xff) << 8; }},
    {"rev8", 0x69805013, Format::unary, since_ratified, alu_latency,
     [](Operands x) { return __builtin_bswap32(x.rs1); }},
    {"brev8", 0x68705013, Format::unary, since_ratified, alu_latency,
     [](Operands x) { return permute_bits(x.rs1, [](unsigned i) { return i ^ 7; }); }},
    {"zip", 0x08f01013, Format::unary, since_ratified, alu_latency,
     [](Operands x) { return permute_bits(x.rs1, [](unsigned i) { return i / 2 + i % 2 * 16; }); }},
    {"unzip", 0x08f05013, Format::unary, since_ratified, alu_latency,
     [](Operands x) {
       return permute_bits(x.rs1, [](unsigned i) { return i % 16 * 2 + i / 16; });
     }},

    // Zbkc.
    {"clmul", 0x0a001033, Format::registers, since_zbkc, &Config::clmul_latency,
     [](Operands x) { return carry_less_product(x.rs1, x.rs2); }},
    {"clmulh", 0x0a003033, Format::registers, since_zbkc, &Config::clmul_latency,
     [](Operands x) { return carry_less_product(x.rs1, x.rs2) >> 32; }},

    // In no standard: the manual's example, and then your own.
    {"clmadd", 0x0000000b, Format::three_registers, only(Isa::custom), &Config::clmul_latency,
     [](Operands x) {
       const std::uint64_t product = carry_less_product(x.rs1, x.rs2);
       return x.rs3 ^ (x.immediate == 0 ? product : product >> 32);
     }},
};

}  // namespace

std::span<const Extension> extensions() { return extension_entries; }

}  // namespace aesbench::vortex
