// AES-128 encryption in the steps of FIPS 197, for own_backend.cpp. Slow, and not constant time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace simple_aes {

using Byte = std::uint8_t;
using State = std::array<Byte, 16>;  // column after column

inline constexpr int rounds = 10;
using RoundKeys = std::array<State, rounds + 1>;

constexpr int at(int row, int column) { return 4 * column + row; }

// In the field GF(2^8).
constexpr Byte times_two(Byte value) {
  const Byte overflow = value >= 0x80 ? 0x1b : 0;
  return static_cast<Byte>(value << 1) ^ overflow;
}

constexpr Byte affine_map(Byte value) {
  return value ^ std::rotl(value, 1) ^ std::rotl(value, 2) ^ std::rotl(value, 3) ^
         std::rotl(value, 4) ^ 0x63;
}

// The S-box is the affine map of a byte's inverse. Every byte but 0 is a power of 3, and the
// inverse of 3^i is 3^(255 - i).
constexpr std::array<Byte, 256> make_sbox() {
  std::array<Byte, 256> powers_of_three = {1};
  for (int i = 1; i <= 255; ++i) {
    const Byte last = powers_of_three[i - 1];
    powers_of_three[i] = times_two(last) ^ last;
  }
  std::array<Byte, 256> box = {affine_map(0)};
  for (int i = 0; i < 255; ++i) box[powers_of_three[i]] = affine_map(powers_of_three[255 - i]);
  return box;
}

inline constexpr std::array<Byte, 256> sbox = make_sbox();

inline State next_round_key(const State& last, Byte round_constant) {
  State key = last;
  // The first column adds the last one, rotated and substituted.
  for (int row = 0; row < 4; ++row) key[at(row, 0)] ^= sbox[last[at((row + 1) % 4, 3)]];
  key[at(0, 0)] ^= round_constant;
  // Each of the others adds the new column before it.
  for (int column = 1; column < 4; ++column) {
    for (int row = 0; row < 4; ++row) key[at(row, column)] ^= key[at(row, column - 1)];
  }
  return key;
}

inline void expand_key(const Byte* key, RoundKeys& keys) {
  std::copy_n(key, keys[0].size(), keys[0].begin());
  Byte round_constant = 1;
  for (int round = 1; round <= rounds; ++round) {
    keys[round] = next_round_key(keys[round - 1], round_constant);
    round_constant = times_two(round_constant);
  }
}

inline void add_round_key(State& state, const State& key) {
  for (std::size_t i = 0; i < state.size(); ++i) state[i] ^= key[i];
}

inline void sub_bytes(State& state) {
  for (Byte& byte : state) byte = sbox[byte];
}

inline void shift_rows(State& state) {
  const State old = state;
  for (int column = 0; column < 4; ++column) {
    for (int row = 0; row < 4; ++row) state[at(row, column)] = old[at(row, (column + row) % 4)];
  }
}

// Each byte becomes twice itself, three times the one below it, and the other two of its column.
inline void mix_columns(State& state) {
  const State old = state;
  for (int column = 0; column < 4; ++column) {
    for (int row = 0; row < 4; ++row) {
      const Byte own = old[at(row, column)];
      const Byte below = old[at((row + 1) % 4, column)];
      const Byte others = old[at((row + 2) % 4, column)] ^ old[at((row + 3) % 4, column)];
      state[at(row, column)] = times_two(own) ^ times_two(below) ^ below ^ others;
    }
  }
}

inline void encrypt_block(const RoundKeys& keys, const Byte* in, Byte* out) {
  State state;
  std::copy_n(in, state.size(), state.begin());
  add_round_key(state, keys[0]);
  for (int round = 1; round <= rounds; ++round) {
    sub_bytes(state);
    shift_rows(state);
    if (round < rounds) mix_columns(state);
    add_round_key(state, keys[round]);
  }
  std::ranges::copy(state, out);
}

}  // namespace simple_aes
