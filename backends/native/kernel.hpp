// The seam between code that runs on any CPU and the files compiled for one instruction set.
// Those export plain functions only: an inline function shared with other files might be linked
// in its AVX form and run where there is no AVX.
#pragma once

#include <cstddef>
#include <cstdint>

#include "aesbench/backend.hpp"

namespace aesbench::native {

// In a kernel's own layout; bitslicing needs the most room.
struct Schedule {
  int rounds;
  alignas(64) std::uint8_t keys[15 * 8 * block_bytes];
};

inline constexpr int max_batch_blocks = 32;

struct State {
  alignas(16) std::uint8_t chain[block_bytes];  // the IV, or the counter with its bytes reversed
  std::size_t streaming_bytes;                  // from this length, output bypasses the caches
  Schedule data;
  Schedule tweak;
  // The powers of GHASH's key, falling to the first; and each with its halves added.
  alignas(64) std::uint8_t powers[max_batch_blocks * block_bytes];
  alignas(64) std::uint8_t folded_powers[max_batch_blocks * block_bytes];
  // What each value of a counter's last byte adds to the first round's result.
  alignas(64) std::uint8_t last_byte_effects[256 * block_bytes];
};

struct Routines {
  void (*set_key)(State&, const std::uint8_t* key, int key_bytes) = nullptr;
  void (*process)(State&, const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) = nullptr;
  bool (*process_whole)(State&, const Message&) = nullptr;
  // Runs only AES instructions, as many as `blocks` blocks of one round each would take.
  void (*issue_rounds)(std::size_t blocks) = nullptr;
};

Routines vaes512_routines(Mode mode, Direction direction);
Routines vaes256_routines(Mode mode, Direction direction);
Routines aesni_routines(Mode mode, Direction direction);
Routines armv8_routines(Mode mode, Direction direction);
Routines bitsliced_routines(Mode mode, Direction direction);
Routines ttable_routines(Mode mode, Direction direction);
Routines textbook_routines(Mode mode, Direction direction);

}  // namespace aesbench::native
