// AES tables, computed at compile time from FIPS 197's definitions.
// A column is a little-endian word: row 0 is its low byte.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace aesbench::common {

using ByteTable = std::array<std::uint8_t, 256>;
using WordTable = std::array<std::uint32_t, 256>;

// Doubles each of the four bytes in GF(2^8).
constexpr std::uint32_t xtime(std::uint32_t word) {
  return ((word & 0x7f7f7f7fU) << 1) ^ (((word >> 7) & 0x01010101U) * 0x1b);
}

constexpr std::uint8_t gf_multiply(std::uint8_t one, std::uint8_t other) {
  std::uint32_t product = 0;
  for (std::uint32_t power = one; other != 0; other >>= 1, power = xtime(power)) {
    if ((other & 1) != 0) product ^= power;
  }
  return static_cast<std::uint8_t>(product);
}

constexpr std::uint32_t mix_column(std::uint32_t column) {
  const std::uint32_t pairs = column ^ std::rotr(column, 8);
  return xtime(pairs) ^ std::rotr(column, 8) ^ std::rotr(pairs, 16);
}

constexpr std::uint32_t inverse_mix_column(std::uint32_t column) {
  return mix_column(column ^ xtime(xtime(column ^ std::rotr(column, 16))));
}

inline constexpr ByteTable sbox = [] {
  // 3 generates the field's units and 0xf6 is its inverse, so their powers pair up as inverses.
  ByteTable table{0x63};
  std::uint8_t value = 1;
  std::uint8_t inverse = 1;
  do {
    table[value] = inverse ^ std::rotl(inverse, 1) ^ std::rotl(inverse, 2) ^ std::rotl(inverse, 3) ^
                   std::rotl(inverse, 4) ^ 0x63;
    value = gf_multiply(value, 3);
    inverse = gf_multiply(inverse, 0xf6);
  } while (value != 1);
  return table;
}();

inline constexpr ByteTable inverse_sbox = [] {
  ByteTable table{};
  for (unsigned i = 0; i < 256; ++i) table[sbox[i]] = static_cast<std::uint8_t>(i);
  return table;
}();

// What a byte in row 0 adds to its column after one round. For row r, rotate left by 8r.
inline constexpr WordTable encrypt_table = [] {
  WordTable table{};
  for (unsigned i = 0; i < 256; ++i) table[i] = mix_column(sbox[i]);
  return table;
}();

inline constexpr WordTable decrypt_table = [] {
  WordTable table{};
  for (unsigned i = 0; i < 256; ++i) table[i] = inverse_mix_column(inverse_sbox[i]);
  return table;
}();

}  // namespace aesbench::common
