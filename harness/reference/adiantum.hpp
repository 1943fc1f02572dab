// Crowley and Biggers, "Adiantum: length-preserving encryption for entry-level processors" (2018),
// with XChaCha12, AES-256 and a tweak of 32 bytes. Its numbers are little-endian.
#pragma once

#include "reference/aes.hpp"
#include "reference/chacha20_poly1305.hpp"

namespace aesbench::portable {

// The nonce is 24 bytes: these 16, then `fifth_word`, then zeros.
inline void add_xchacha12_stream(Bytes key, const Block& nonce, std::uint32_t fifth_word, Bytes in,
                                 std::uint8_t* out) {
  ChachaState start = chacha_start(key, 0, Bytes(nonce).last(12));
  std::memcpy(&start[12], nonce.data(), nonce.size());
  const ChachaState mixed = after_chacha_rounds(12, start);
  std::copy_n(&mixed[0], 4, &start[4]);
  std::copy_n(&mixed[12], 4, &start[8]);
  start[12] = start[13] = start[15] = 0;
  start[14] = fifth_word;
  add_chacha_stream(12, start, in, out);
}

// Modulo 2^128. `sign` is 1 or -1.
inline Block add_blocks(const Block& left, int sign, const Block& right) {
  Block sum;
  int carried = 0;
  for (std::size_t i = 0; i < block_bytes; ++i) {
    carried += left[i] + sign * right[i];
    sum[i] = static_cast<std::uint8_t>(carried);
    carried >>= 8;
  }
  return sum;
}

class Adiantum {
 public:
  explicit Adiantum(Bytes key) : key_(key) {
    std::array<std::uint8_t, sizeof(Subkeys)> stream{};
    add_xchacha12_stream(key, Block{1}, 0, stream, stream.data());
    subkeys_ = std::bit_cast<Subkeys>(stream);
  }

  void encrypt(const Message& message) const {
    const std::size_t bulk = message.bytes - block_bytes;
    Block last;
    std::copy_n(message.in + bulk, block_bytes, last.begin());
    last = add_blocks(last, 1, hash(message.iv, {message.in, bulk}));
    last = Aes(subkeys_.aes)(State::load(last.data())).bytes();
    add_xchacha12_stream(key_, last, 1, {message.in, bulk}, message.out);
    last = add_blocks(last, -1, hash(message.iv, {message.out, bulk}));
    std::ranges::copy(last, message.out + bulk);
  }

 private:
  static constexpr std::size_t chunk_bytes = 1024;
  static constexpr std::size_t passes = 4;

  struct Subkeys {
    std::array<std::uint8_t, 32> aes;
    Block for_tweak;
    Block for_text;
    std::array<std::uint32_t, chunk_bytes / 4 + 4 * (passes - 1)> nh;
  };

  // Adiantum uses the polynomial alone, and adds no second half of a key.
  static Poly1305 polynomial(const Block& factor) {
    std::array<std::uint8_t, 2 * block_bytes> key{};
    std::ranges::copy(factor, key.begin());
    return Poly1305(key);
  }

  // NH, of a chunk that is padded to whole blocks with zeros.
  std::array<std::uint8_t, 8 * passes> compress(Bytes chunk) const {
    std::array<std::uint64_t, passes> sums{};
    for (std::size_t at = 0; at < chunk.size(); at += block_bytes) {
      std::array<std::uint32_t, 4> text{};
      std::memcpy(text.data(), &chunk[at], std::min(block_bytes, chunk.size() - at));
      for (std::size_t pass = 0; pass < passes; ++pass) {
        const auto keyed = [&](std::size_t i) -> std::uint64_t {
          return static_cast<std::uint32_t>(text[i] + subkeys_.nh[at / 4 + 4 * pass + i]);
        };
        sums[pass] += keyed(0) * keyed(2) + keyed(1) * keyed(3);
      }
    }
    return std::bit_cast<std::array<std::uint8_t, 8 * passes>>(sums);
  }

  Block hash(Bytes tweak, Bytes text) const {
    Poly1305 of_tweak = polynomial(subkeys_.for_tweak);
    const std::array<std::uint64_t, 2> bits = {std::uint64_t{8} * text.size(), 0};
    of_tweak.add(std::bit_cast<Block>(bits));
    of_tweak.add(tweak);
    Poly1305 of_text = polynomial(subkeys_.for_text);
    for (std::size_t at = 0; at < text.size(); at += chunk_bytes) {
      of_text.add(compress(text.subspan(at, std::min(chunk_bytes, text.size() - at))));
    }
    return add_blocks(of_tweak.finish(), 1, of_text.finish());
  }

  Bytes key_;
  Subkeys subkeys_{};
};

}  // namespace aesbench::portable
