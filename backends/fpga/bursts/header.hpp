// The beat that begins each command to aes_burst or aes_batch. ../burst-ports.md has the format.
#pragma once

#include <algorithm>
#include <cstring>

#include "aesbench/cipher.hpp"

namespace aesbench::fpga {

inline constexpr std::size_t cbc_lanes = 32;
// The limits of aes_batch.
inline constexpr std::size_t most_tile_rows = 16;
inline constexpr std::size_t most_held_tags = 16;

enum class Operation { key, ecb, cbc_decrypt, ctr, xts, gcm, cbc_lane, cbc_rows };

struct Header {
  static constexpr std::size_t nonce_bytes = 12;

  Operation operation = Operation::key;
  bool decrypt = false;
  int key_bits = 128;
  unsigned slot = 0;
  bool has_iv = false;
  bool has_extra = false;  // GCM's additional data; on a key, that it is for XTS's tweaks
  bool has_text = false;
  bool has_tail = false;
  unsigned number = 0;  // a lane, the last lane, or log2 of the blocks in each XTS unit
  unsigned unit_step_log2 = 0;
  Bytes nonce = {};  // GCM's short IV, or XTS's short tweak

  // For aes_batch alone.
  bool holds_tag = false;
  bool releases_tags = false;
  unsigned tile_rows = 0;  // 0 for rows that come interleaved

  Block beat() const {
    std::uint32_t word = 0;
    const auto put = [&word](auto value, int lowest_bit) {
      word |= static_cast<std::uint32_t>(value) << lowest_bit;
    };
    put(operation, 0);
    put(decrypt, 3);
    put((key_bits - 128) / 64, 4);
    put(has_iv, 6);
    put(has_extra, 7);
    put(has_text, 8);
    put(has_tail, 9);
    put(slot, 10);
    put(number, 19);
    put(unit_step_log2, 24);
    put(holds_tag || tile_rows > 0, 27);
    put(releases_tags, 28);

    Block beat{};
    std::ranges::copy(nonce, beat.begin());
    if (tile_rows > 0) beat[0] = static_cast<std::uint8_t>(tile_rows - 1);
    std::memcpy(&beat[nonce_bytes], &word, sizeof word);
    return beat;
  }
};

}  // namespace aesbench::fpga
