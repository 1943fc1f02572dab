// FIPS 197, in the standard's own big-endian order.
#pragma once

#include <algorithm>
#include <bit>

#include "aesbench/backend.hpp"

namespace aesbench::portable {

constexpr unsigned times_two(unsigned byte) { return (byte << 1) ^ (byte >= 0x80 ? 0x11b : 0); }

// Each entry is the column 2s, s, s, 3s for one S-box output s.
inline constexpr std::array<std::uint32_t, 256> columns = [] {
  std::array<unsigned, 255> powers{1};
  for (int i = 1; i < 255; ++i) powers[i] = powers[i - 1] ^ times_two(powers[i - 1]);
  std::array<std::uint32_t, 256> table{};
  const auto enter = [&](unsigned byte, unsigned inverse) {
    const unsigned spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
    const unsigned s = (spread ^ spread >> 8 ^ 0x63) & 0xff;
    table[byte] = times_two(s) << 24 | s << 16 | s << 8 | (times_two(s) ^ s);
  };
  enter(0, 0);
  for (int i = 0; i < 255; ++i) enter(powers[i], powers[(255 - i) % 255]);
  return table;
}();

inline std::uint32_t substituted(std::uint32_t word, int shift) {
  return (columns[word >> shift & 0xff] >> 8 & 0xff) << shift;
}

// 128 bits as four big-endian words.
struct State {
  std::array<std::uint32_t, 4> words{};

  // Fewer than 16 bytes are padded with zeros.
  static State load(const std::uint8_t* from, std::size_t bytes = block_bytes) {
    Block block{};
    std::copy_n(from, bytes, block.begin());
    State state{std::bit_cast<decltype(words)>(block)};
    for (std::uint32_t& word : state.words) word = __builtin_bswap32(word);
    return state;
  }
  static State of(std::uint64_t high, std::uint64_t low) {
    return {{std::uint32_t(high >> 32), std::uint32_t(high), std::uint32_t(low >> 32),
             std::uint32_t(low)}};
  }
  Block bytes() const {
    State swapped = *this;
    for (std::uint32_t& word : swapped.words) word = __builtin_bswap32(word);
    return std::bit_cast<Block>(swapped.words);
  }
  void store(std::uint8_t* to, std::size_t count = block_bytes) const {
    std::copy_n(bytes().begin(), count, to);
  }
  State operator^(State other) const {
    for (int i = 0; i < 4; ++i) other.words[i] ^= words[i];
    return other;
  }
  void increment(int counting_words) {
    for (int i = 3; i >= 4 - counting_words && ++words[i] == 0;) --i;
  }
};

class Aes {
 public:
  explicit Aes(Bytes key) : rounds_(key.size() / 4 + 6) {
    const std::size_t key_words = key.size() / 4;
    const auto sub_word = [](std::uint32_t w) {
      return substituted(w, 24) | substituted(w, 16) | substituted(w, 8) | substituted(w, 0);
    };
    for (std::size_t i = 0; i < key_words; ++i) keys_[i] = State::load(&key[4 * i], 4).words[0];
    unsigned constant = 1;
    for (std::size_t i = key_words; i < 4 * (rounds_ + 1); ++i) {
      std::uint32_t word = keys_[i - 1];
      if (i % key_words == 0) {
        word = sub_word(std::rotl(word, 8)) ^ constant << 24;
        constant = times_two(constant);
      } else if (key_words > 6 && i % key_words == 4) {
        word = sub_word(word);
      }
      keys_[i] = keys_[i - key_words] ^ word;
    }
  }

  State operator()(State state) const {
    const auto mixed = [](std::uint32_t word, int shift) {
      return std::rotl(columns[word >> shift & 0xff], shift + 8);
    };
    for (int i = 0; i < 4; ++i) state.words[i] ^= keys_[i];
    for (std::size_t round = 1; round < rounds_; ++round) state = step(state, round, mixed);
    return step(state, rounds_, substituted);
  }

 private:
  template <typename Lookup>
  State step(const State& state, std::size_t round, Lookup lookup) const {
    const auto column = [&](int i) {
      const auto& w = state.words;
      return lookup(w[i], 24) ^ lookup(w[(i + 1) % 4], 16) ^ lookup(w[(i + 2) % 4], 8) ^
             lookup(w[(i + 3) % 4], 0) ^ keys_[4 * round + i];
    };
    return {{column(0), column(1), column(2), column(3)}};
  }

  std::size_t rounds_;
  std::array<std::uint32_t, 60> keys_{};
};

template <typename Step>
inline void each_block(const Message& message, Step step) {
  for (std::size_t at = 0; at < message.bytes; at += block_bytes) {
    if (const std::size_t left = message.bytes - at; left < block_bytes) {
      step(State::load(message.in + at, left)).store(message.out + at, left);
    } else {
      step(State::load(message.in + at)).store(message.out + at);
    }
  }
}

}  // namespace aesbench::portable
