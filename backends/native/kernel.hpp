// The seam between code that runs on any CPU and the files compiled for one instruction set.
// Those export plain functions only: an inline function shared with other files might be linked
// in its AVX form and run where there is no AVX.
#pragma once

#include <cstddef>
#include <cstdint>

#include "aesbench/burst.hpp"

namespace aesbench::native {

// Round keys in a kernel's own layout, wherever they lie.
struct Schedule {
  std::uint8_t* keys;
  int rounds;
};

// The powers of GHASH's key, falling to the first. Each pointer is to its table's end. The idle
// lanes of a last vector read up to three blocks past that, and multiply them by zero.
struct HashKey {
  // Either serves a text of two blocks fewer: a batch of the widest kernel, or a whole packet.
  static constexpr std::size_t few_powers = 34;
  static constexpr std::size_t many_powers = 130;

  std::uint8_t* powers;
  std::uint8_t* folded_powers;  // each with its halves added
  std::size_t top_power;
};

// One key, as the modes see it. A mode has only the parts that it needs.
struct Key {
  Schedule data;
  Schedule tweak;
  HashKey hash;
  // What each value of a counter's last byte adds to the first round's result. A burst's keys go
  // without, since 4 KiB each would crowd the caches.
  std::uint8_t* last_byte_effects;
  std::size_t streaming_bytes;  // from this length, output bypasses the caches
};

inline constexpr std::size_t last_byte_effects_bytes = 256 * block_bytes;

// Keys of one shape, side by side.
struct KeyRow {
  Key first;
  std::size_t stride;
  std::size_t count;
  int cbc_streams = 16;  // the most messages that CBC encrypts at once
};

// A message that may arrive in several calls.
struct Stream {
  alignas(16) std::uint8_t chain[block_bytes];  // the IV, or the counter with its bytes reversed
  Key key;
};

struct Routines {
  void (*set_key)(const Key&, const std::uint8_t* key) = nullptr;
  void (*process)(Stream&, const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) = nullptr;
  bool (*process_whole)(const Key&, const Message&) = nullptr;
  void (*process_burst)(const KeyRow&, const Burst&) = nullptr;
  std::size_t round_key_bytes = 0;
  bool hashes_in_software = false;  // which takes far more stack

  // Runs only those instructions that so many blocks cannot do without. Null for software.
  void (*run_limit)(int rounds, std::size_t blocks) = nullptr;
};

Routines vaes512_routines(Mode mode, Direction direction);
Routines vaes256_routines(Mode mode, Direction direction);
Routines aesni_avx_routines(Mode mode, Direction direction);
Routines aesni_routines(Mode mode, Direction direction);
Routines armv8_routines(Mode mode, Direction direction);
Routines bitsliced_avx2_routines(Mode mode, Direction direction);
Routines bitsliced_neon_routines(Mode mode, Direction direction);
Routines bitsliced_routines(Mode mode, Direction direction);
Routines ttable_routines(Mode mode, Direction direction);
Routines textbook_routines(Mode mode, Direction direction);

}  // namespace aesbench::native
