// FIPS 197 a byte and a step at a time: the plain C that papers take as their CPU baseline.
#pragma once

#include "native/software_kernel.hpp"

namespace aesbench::native {
namespace {

struct TextbookCipher {
  static std::uint8_t doubled(std::uint8_t byte) { return byte << 1 ^ (byte >> 7) * 0x1b; }

  static void add_round_key(Block& state, const Schedule& schedule, int round) {
    for (std::size_t i = 0; i < block_bytes; ++i)
      state[i] ^= schedule.keys[round * block_bytes + i];
  }

  static void sub_bytes(Block& state, const common::ByteTable& box) {
    for (std::uint8_t& byte : state) byte = box[byte];
  }

  static void shift_rows(Block& state, int columns_per_row) {
    const Block before = state;
    for (int i = 0; i < 16; ++i) state[i] = before[(i + 4 * columns_per_row * (i % 4)) % 16];
  }

  // Multiplies each column by the circulant matrix with this first row.
  static void mix_columns(Block& state, const std::array<int, 4>& factors) {
    const Block before = state;
    state = {};
    for (int i = 0; i < 16; ++i) {
      UNROLLED for (int k = 0; k < 4; ++k) {
        std::uint8_t power = before[i / 4 * 4 + (i + k) % 4];
        UNROLLED for (int bit = 0; bit < 4; ++bit, power = doubled(power)) {
          if ((factors[k] >> bit & 1) != 0) state[i] ^= power;
        }
      }
    }
  }

  template <bool Inverse>
  [[gnu::noinline, gnu::flatten]] static OneBlock block(const Schedule& schedule, OneBlock input) {
    auto state = std::bit_cast<Block>(input);
    add_round_key(state, schedule, 0);
    for (int round = 1; round <= schedule.rounds; ++round) {
      sub_bytes(state, Inverse ? common::inverse_sbox : common::sbox);
      shift_rows(state, Inverse ? 3 : 1);
      if (round < schedule.rounds) {
        mix_columns(state, Inverse ? std::array{14, 11, 13, 9} : std::array{2, 3, 1, 1});
      }
      add_round_key(state, schedule, round);
    }
    return std::bit_cast<OneBlock>(state);
  }
};

}  // namespace
}  // namespace aesbench::native
