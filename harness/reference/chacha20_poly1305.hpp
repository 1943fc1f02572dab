// RFC 8439. Its numbers are little-endian, as every host of ours is.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "aesbench/backend.hpp"

namespace aesbench::portable {

using ChachaState = std::array<std::uint32_t, 16>;

inline ChachaState chacha_start(Bytes key, std::uint32_t count, Bytes nonce) {
  ChachaState start{};
  std::memcpy(&start[0], "expand 32-byte k", 16);  // NOLINT(bugprone-not-null-terminated-result)
  std::memcpy(&start[4], key.data(), key.size());
  start[12] = count;
  std::memcpy(&start[13], nonce.data(), nonce.size());
  return start;
}

inline ChachaState after_chacha_rounds(int rounds, ChachaState x) {
  const auto quarter_round = [&](int a, int b, int c, int d) {
    x[d] = std::rotl(x[d] ^ (x[a] += x[b]), 16);
    x[b] = std::rotl(x[b] ^ (x[c] += x[d]), 12);
    x[d] = std::rotl(x[d] ^ (x[a] += x[b]), 8);
    x[b] = std::rotl(x[b] ^ (x[c] += x[d]), 7);
  };
  for (int round = 0; round < rounds; round += 2) {
    for (int i = 0; i < 4; ++i) quarter_round(i, 4 + i, 8 + i, 12 + i);
    for (int i = 0; i < 4; ++i)
      quarter_round(i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
  }
  return x;
}

// XORs the data with the keystream, from the block that `start` counts.
inline void add_chacha_stream(int rounds, ChachaState start, Bytes in, std::uint8_t* out) {
  for (std::size_t at = 0; at < in.size(); ++start[12]) {
    ChachaState block = after_chacha_rounds(rounds, start);
    for (std::size_t i = 0; i < block.size(); ++i) block[i] += start[i];
    for (const std::uint8_t byte : std::bit_cast<std::array<std::uint8_t, 64>>(block)) {
      if (at == in.size()) break;
      out[at] = in[at] ^ byte;
      ++at;
    }
  }
}

// It works modulo 2^130 - 5, on numbers of five digits of 26 bits, so that products fit 64 bits.
class Poly1305 {
 public:
  explicit Poly1305(Bytes key) : addend_(number_of(key.subspan(block_bytes, block_bytes))) {
    Block clamped;
    std::copy_n(key.begin(), block_bytes, clamped.begin());
    for (const int i : {3, 7, 11, 15}) clamped[i] &= 0x0f;
    for (const int i : {4, 8, 12}) clamped[i] &= 0xfc;
    factor_ = number_of(clamped);
  }

  // Pads the data to whole blocks with zeros.
  void add(Bytes data) {
    for (std::size_t at = 0; at < data.size(); at += block_bytes) {
      Number block = number_of(data.subspan(at, std::min(block_bytes, data.size() - at)));
      block[4] |= 1 << 24;  // 2^128
      Number product{};
      for (int i = 0; i < 5; ++i) {
        for (int j = 0; j < 5; ++j) {
          product[(i + j) % 5] += (sum_[i] + block[i]) * factor_[j] * (i + j < 5 ? 1 : 5);
        }
      }
      sum_ = product;
      wrap();
    }
  }

  Block finish() {
    wrap();
    // The sum is now under twice the modulus. If adding 5 carries out of it, it is not under it.
    Number less_modulus = sum_;
    less_modulus[0] += 5;
    if (carry(less_modulus) != 0) sum_ = less_modulus;
    for (int i = 0; i < 5; ++i) sum_[i] += addend_[i];
    carry(sum_);
    const std::array<std::uint64_t, 2> halves = {sum_[0] | sum_[1] << 26 | sum_[2] << 52,
                                                 sum_[2] >> 12 | sum_[3] << 14 | sum_[4] << 40};
    return std::bit_cast<Block>(halves);
  }

 private:
  using Number = std::array<std::uint64_t, 5>;
  static constexpr std::uint64_t digit_mask = (1 << 26) - 1;

  static Number number_of(Bytes bytes) {
    std::array<std::uint64_t, 2> halves{};
    std::memcpy(halves.data(), bytes.data(), bytes.size());
    const auto [low, high] = halves;
    return {low & digit_mask, low >> 26 & digit_mask, (low >> 52 | high << 12) & digit_mask,
            high >> 14 & digit_mask, high >> 40};
  }

  // Gives what is carried out of the top digit.
  static std::uint64_t carry(Number& number) {
    std::uint64_t carried = 0;
    for (std::uint64_t& digit : number) {
      digit += carried;
      carried = digit >> 26;
      digit &= digit_mask;
    }
    return carried;
  }

  // 2^130 is 5. The second digit is left to take the first's carry.
  void wrap() {
    const std::uint64_t carried = carry(sum_);
    sum_[0] += 5 * carried;
    sum_[1] += sum_[0] >> 26;
    sum_[0] &= digit_mask;
  }

  Number factor_{};
  Number addend_;
  Number sum_{};
};

inline void encrypt_chacha20_poly1305(Bytes key, const Message& message) {
  add_chacha_stream(20, chacha_start(key, 1, message.iv), {message.in, message.bytes}, message.out);
  std::array<std::uint8_t, 32> mac_key{};
  add_chacha_stream(20, chacha_start(key, 0, message.iv), mac_key, mac_key.data());
  Poly1305 mac(mac_key);
  mac.add(message.additional_data);
  mac.add({message.out, message.bytes});
  const std::array<std::uint64_t, 2> lengths = {message.additional_data.size(), message.bytes};
  mac.add(std::bit_cast<Block>(lengths));
  std::ranges::copy(mac.finish(), message.tag.begin());
}

}  // namespace aesbench::portable
