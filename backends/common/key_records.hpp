// The keys of a burst context, laid out as segment.hpp says.
#pragma once

#include <vector>

#include "common/ghash.hpp"
#include "common/key_schedule.hpp"
#include "common/segment.hpp"

namespace aesbench::common {

constexpr unsigned key_record_blocks(Mode mode) {
  if (mode == Mode::xts) return tweak_keys_at + schedule_blocks;
  return mode == Mode::gcm ? hash_powers_at + max_lanes : schedule_blocks;
}

class KeyRecords {
 public:
  KeyRecords(Cipher cipher, Direction direction, std::span<const Bytes> keys)
      : blocks_(keys.size() * key_record_blocks(cipher.mode)) {
    Block* record = blocks_.data();
    for (const Bytes key : keys) {
      const RoundKeys schedule = text_keys(cipher.mode, direction, key);
      write_schedule(schedule, record);
      if (cipher.mode == Mode::xts) write_schedule(tweak_keys(key), record + tweak_keys_at);
      if (cipher.mode == Mode::gcm) write_powers(schedule, record + hash_powers_at);
      record += key_record_blocks(cipher.mode);
    }
  }
  ~KeyRecords() { wipe(blocks_.data(), bytes()); }

  const void* data() const { return blocks_.data(); }
  std::size_t bytes() const { return blocks_.size() * block_bytes; }

 private:
  static void write_schedule(const RoundKeys& keys, Block* to) {
    for (int round = 0; round < keys.rounds; ++round) {
      std::memcpy(to + round, &keys.words[4 * round], block_bytes);
    }
    std::memcpy(to + last_round_key, &keys.words[4 * keys.rounds], block_bytes);
  }

  static Block encrypted_zeros(const RoundKeys& keys) {
    std::array<std::uint32_t, 4> state;
    std::copy_n(keys.words.begin(), 4, state.begin());
    for (int round = 1; round <= keys.rounds; ++round) {
      const auto before = state;
      for (int column = 0; column < 4; ++column) {
        std::uint32_t word = 0;
        for (int row = 0; row < 4; ++row) word |= before[(column + row) % 4] & 0xffU << 8 * row;
        word = sub_word(word);
        if (round < keys.rounds) word = mix_column(word);
        state[column] = word ^ keys.words[4 * round + column];
      }
    }
    return std::bit_cast<Block>(state);
  }

  static void write_powers(const RoundKeys& keys, Block* to) {
    const HashElement h = hash_key(encrypted_zeros(keys));
    HashElement power = h;
    for (unsigned i = 0; i < max_lanes; ++i) {
      if (i > 0) power = hash_product(power, h);
      to[i] = std::bit_cast<Block>(power);
    }
  }

  std::vector<Block> blocks_;
};

}  // namespace aesbench::common
