// The key schedule, in constant time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

#include "aesbench/chain.hpp"
#include "common/sbox_circuit.hpp"
#include "common/tables.hpp"
#include "common/wipe.hpp"

namespace aesbench::common {

static_assert(std::endian::native == std::endian::little, "columns are loaded as host words");

inline constexpr int max_rounds = 14;

// Word 4r + c is column c of round r, so the words' bytes are in FIPS 197's order.
struct RoundKeys {
  alignas(16) std::array<std::uint32_t, 4 * (max_rounds + 1)> words{};
  int rounds = 0;

  ~RoundKeys() { wipe(words.data(), sizeof words); }
};

inline std::uint32_t sub_word(std::uint32_t word) {
  constexpr std::uint32_t low_bits = 0x01010101;
  std::uint32_t bits[8];
  for (int i = 0; i < 8; ++i) bits[i] = (word >> i) & low_bits;
  sbox_circuit(bits);
  word = sbox_constant * low_bits;
  for (int i = 0; i < 8; ++i) word ^= bits[i] << i;
  return word;
}

// `substitute` lets a CPU with AES instructions use them for SubWord.
template <typename Substitute>
RoundKeys expand_key(std::span<const std::uint8_t> key, Substitute substitute) {
  RoundKeys keys;
  const int key_words = static_cast<int>(key.size() / 4);
  keys.rounds = key_words + 6;
  std::memcpy(keys.words.data(), key.data(), key.size());
  std::uint32_t round_constant = 1;
  std::uint32_t word = keys.words[key_words - 1];
  for (int i = key_words, phase = 0; i < 4 * (keys.rounds + 1); ++i) {
    if (phase == 0) {
      word = std::rotr(substitute(word), 8) ^ round_constant;
      round_constant = xtime(round_constant);
    } else if (key_words == 8 && phase == 4) {
      word = substitute(word);
    }
    keys.words[i] = word ^= keys.words[i - key_words];
    if (++phase == key_words) phase = 0;
  }
  return keys;
}

inline RoundKeys expand_key(std::span<const std::uint8_t> key) { return expand_key(key, sub_word); }

// Keys for FIPS 197's equivalent inverse cipher, in the order that decryption uses them.
inline RoundKeys inverse_keys(const RoundKeys& forward) {
  RoundKeys keys;
  keys.rounds = forward.rounds;
  for (int round = 0; round <= keys.rounds; ++round) {
    for (int column = 0; column < 4; ++column) {
      const std::uint32_t word = forward.words[4 * (keys.rounds - round) + column];
      const bool outer = round == 0 || round == keys.rounds;
      keys.words[4 * round + column] = outer ? word : inverse_mix_column(word);
    }
  }
  return keys;
}

// The keys that a mode runs on its text in that direction. Of an XTS key, they are the first
// half's.
inline RoundKeys text_keys(Mode mode, Direction direction, Bytes key) {
  const RoundKeys forward = expand_key(mode == Mode::xts ? key.first(key.size() / 2) : key);
  return uses_inverse_cipher(mode, direction) ? inverse_keys(forward) : forward;
}

// The keys that encrypt XTS's tweak, in either direction.
inline RoundKeys tweak_keys(Bytes xts_key) { return expand_key(xts_key.last(xts_key.size() / 2)); }

}  // namespace aesbench::common
