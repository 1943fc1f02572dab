// Cuts messages into pieces that need nothing of each other: first for launches, then for threads.
#pragma once

#include <vector>

#include "aesbench/burst.hpp"
#include "common/rounding.hpp"
#include "common/segment.hpp"
#include "vortex/kernels/burst_abi.h"

namespace aesbench::vortex {

// A thread's longest run, and GCM's longest IV.
inline constexpr std::size_t max_task_blocks = 4096;

using common::blocks_in;
using common::divide_up;
using common::round_up;

// A whole message, or a run of its blocks.
struct Piece {
  std::size_t message = 0;  // its place in the burst
  std::uint32_t key = 0;    // the address of the key's record
  Block iv = {};            // as in VortexTask
  const std::uint8_t* in = nullptr;
  std::uint8_t* out = nullptr;
  std::size_t bytes = 0;
  std::uint32_t exponent = 0;  // as in VortexTask
  bool steals = false;         // XTS: a message's last whole block, and the rest

  // GCM. The piece with no exponent ends the message, so it also hashes the lengths.
  Bytes long_iv = {};  // unless it has 12 bytes
  Bytes additional = {};
  Block lengths = {};
  std::uint32_t first_block = 0;

  std::size_t blocks() const { return blocks_in(additional.size()) + blocks_in(bytes); }
  std::size_t hashed_blocks() const { return blocks() + (exponent == 0 ? 1 : 0); }
  // Unlike text, these do not come back.
  std::size_t header_bytes() const { return long_iv.size() + additional.size(); }
};

// Adds one piece, or two where XTS steals. Throws Unsupported past a limit.
void add_message(std::vector<Piece>& pieces, VortexOperation operation, const Message& message,
                 std::size_t index, std::uint32_t key);

// Takes fewer blocks than `rest` has off its front, additional data first. In CBC encryption, the
// caller gives `rest` its IV once the front has run.
Piece cut_front(Piece& rest, std::size_t blocks, VortexOperation operation);

// Cuts a launch's pieces so that `threads` threads can share them evenly, in passes of `lanes`
// blocks.
std::vector<Piece> cut_for_threads(std::span<const Piece> pieces, VortexOperation operation,
                                   std::size_t threads, std::size_t lanes);

}  // namespace aesbench::vortex
