// FIPS 180-4 and RFC 2104.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "aesbench/cipher.hpp"

namespace aesbench::portable {

class Sha256 {
 public:
  using Digest = std::array<std::uint8_t, 32>;
  using Chunk = std::array<std::uint8_t, 64>;

  void add(Bytes data) {
    while (!data.empty()) {
      const std::size_t held = bytes_ % chunk_.size();
      const std::size_t taken = std::min(data.size(), chunk_.size() - held);
      std::copy_n(data.begin(), taken, chunk_.begin() + held);
      data = data.subspan(taken);
      bytes_ += taken;
      if (bytes_ % chunk_.size() == 0) compress();
    }
  }

  Digest finish() {
    const std::uint64_t bits = 8 * bytes_;
    add_byte(0x80);
    while (bytes_ % chunk_.size() != chunk_.size() - 8) add_byte(0);
    for (int shift = 56; shift >= 0; shift -= 8) add_byte(static_cast<std::uint8_t>(bits >> shift));
    Digest digest;
    for (std::size_t i = 0; i < digest.size(); ++i) {
      digest[i] = static_cast<std::uint8_t>(hash_[i / 4] >> (24 - 8 * (i % 4)));
    }
    return digest;
  }

 private:
  // The first 32 bits after the point, of a power of each of the first primes.
  template <std::size_t Count>
  static const std::array<std::uint32_t, Count>& fractions(double exponent) {
    static const auto words = [&] {
      std::array<std::uint32_t, Count> found{};
      unsigned number = 2;
      for (std::size_t i = 0; i < Count; ++number) {
        unsigned divisor = 2;
        while (number % divisor != 0) ++divisor;
        if (divisor < number) continue;
        const double root = std::pow(number, exponent);
        found[i++] = static_cast<std::uint32_t>(std::ldexp(root - std::floor(root), 32));
      }
      return found;
    }();
    return words;
  }

  void add_byte(std::uint8_t byte) { add({&byte, 1}); }

  void compress() {
    using std::rotr;
    const auto& constants = fractions<64>(1.0 / 3);
    std::array<std::uint32_t, 64> w{};
    for (std::size_t i = 0; i < chunk_.size(); ++i) w[i / 4] = w[i / 4] << 8 | chunk_[i];
    for (std::size_t t = 16; t < w.size(); ++t) {
      w[t] = (rotr(w[t - 2], 17) ^ rotr(w[t - 2], 19) ^ w[t - 2] >> 10) + w[t - 7] +
             (rotr(w[t - 15], 7) ^ rotr(w[t - 15], 18) ^ w[t - 15] >> 3) + w[t - 16];
    }
    std::array<std::uint32_t, 8> work = hash_;
    for (std::size_t t = 0; t < w.size(); ++t) {
      const auto [a, b, c, d, e, f, g, h] = work;
      const std::uint32_t first =
          h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + constants[t] + w[t];
      const std::uint32_t second =
          (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      work = {first + second, a, b, c, d + first, e, f, g};
    }
    for (std::size_t i = 0; i < hash_.size(); ++i) hash_[i] += work[i];
  }

  std::array<std::uint32_t, 8> hash_ = fractions<8>(1.0 / 2);
  Chunk chunk_{};
  std::uint64_t bytes_ = 0;
};

// Of the parts, one after another. The key is no longer than a chunk.
inline Sha256::Digest hmac_sha256(Bytes key, std::initializer_list<Bytes> parts) {
  const auto begin_with_key = [&](std::uint8_t mask) {
    Sha256::Chunk padded{};
    std::ranges::copy(key, padded.begin());
    for (std::uint8_t& byte : padded) byte ^= mask;
    Sha256 hash;
    hash.add(padded);
    return hash;
  };
  Sha256 inner = begin_with_key(0x36);
  for (const Bytes part : parts) inner.add(part);
  Sha256 outer = begin_with_key(0x5c);
  outer.add(inner.finish());
  return outer.finish();
}

}  // namespace aesbench::portable
