// GHASH's field on the host, for setting keys up. It is held as POLYVAL's (RFC 8452, appendix A):
// a block with its bytes reversed, as a little-endian number. No bit then needs reversing.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "aesbench/cipher.hpp"

namespace aesbench::common {

struct HashElement {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  constexpr HashElement& operator^=(const HashElement& other) {
    low ^= other.low;
    high ^= other.high;
    return *this;
  }
  bool operator==(const HashElement&) const = default;
};

// Products are Montgomery's, so this is x^128, and what an overflow adds.
inline constexpr HashElement hash_one = {1, 0xc2ULL << 56};

constexpr HashElement hash_element(Block block) {
  std::ranges::reverse(block);
  return std::bit_cast<HashElement>(block);
}

constexpr Block hash_block(HashElement element) {
  auto block = std::bit_cast<Block>(element);
  std::ranges::reverse(block);
  return block;
}

// The factor that stands for H, the encryption of a block of zeros.
constexpr HashElement hash_key(const Block& h) {
  const HashElement value = hash_element(h);
  const std::uint64_t overflow = 0 - (value.high >> 63);
  return {value.low << 1 ^ (overflow & hash_one.low),
          (value.high << 1 | value.low >> 63) ^ (overflow & hash_one.high)};
}

// one * other / x^128, a bit at a time, in constant time.
constexpr HashElement hash_product(HashElement one, HashElement other) {
  constexpr std::uint64_t halved_modulus = 0xe1ULL << 56;
  HashElement product;
  for (const std::uint64_t half : {other.low, other.high}) {
    for (int bit = 0; bit < 64; ++bit) {
      const std::uint64_t taken = 0 - (half >> bit & 1);
      product ^= {one.low & taken, one.high & taken};
      const std::uint64_t odd = 0 - (product.low & 1);
      product = {product.low >> 1 | product.high << 63, product.high >> 1 ^ (odd & halved_modulus)};
    }
  }
  return product;
}

// The block that ends a hash.
constexpr Block hash_lengths(std::uint64_t additional_bytes, std::uint64_t text_bytes) {
  return hash_block({.low = 8 * text_bytes, .high = 8 * additional_bytes});
}

}  // namespace aesbench::common
