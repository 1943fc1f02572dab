// Four 1 KiB tables for each direction. Not constant time.
#pragma once

#include "native/software_kernel.hpp"

namespace aesbench::native {
namespace {

constexpr std::array<common::WordTable, 4> for_each_row(const common::WordTable& first) {
  std::array<common::WordTable, 4> tables{};
  for (int row = 0; row < 4; ++row) {
    for (int i = 0; i < 256; ++i) tables[row][i] = std::rotl(first[i], 8 * row);
  }
  return tables;
}

struct TableCipher {
  template <bool Inverse>
  [[gnu::noinline]] static OneBlock block(const Schedule& schedule, OneBlock input) {
    static constexpr auto tables =
        for_each_row(Inverse ? common::decrypt_table : common::encrypt_table);
    const auto columns = as<std::uint32_t>(input ^ load<OneBlock>(schedule.keys));
    std::uint32_t state[] = {columns[0], columns[1], columns[2], columns[3]};
    const auto step = [&](int round, auto look_up) ALWAYS_INLINE {
      std::uint32_t next[4];
      UNROLLED for (int column = 0; column < 4; ++column) {
        next[column] = load<std::uint32_t>(schedule.keys + round * block_bytes + 4 * column);
        UNROLLED for (int row = 0; row < 4; ++row) {
          next[column] ^=
              look_up(row, state[(column + (Inverse ? 4 - row : row)) % 4] >> 8 * row & 0xff);
        }
      }
      UNROLLED for (int column = 0; column < 4; ++column) state[column] = next[column];
    };
    for (int round = 1; round < schedule.rounds; ++round) {
      step(round, [](int row, unsigned byte) { return tables[row][byte]; });
    }
    step(schedule.rounds, [](int row, unsigned byte) {
      return std::uint32_t{(Inverse ? common::inverse_sbox : common::sbox)[byte]} << 8 * row;
    });
    return OneBlock(decltype(columns){state[0], state[1], state[2], state[3]});
  }
};

}  // namespace
}  // namespace aesbench::native
