// How a GPU sees a burst. The host cuts each message into segments. A team of a few threads, its
// lanes, takes a segment's blocks in turn, so that neighbouring threads touch neighbouring memory.
#pragma once

#include <cstddef>
#include <cstdint>

namespace aesbench::common {

inline constexpr unsigned max_lanes = 8;

// CBC encryption is serial. One thread does this much far inside a display's watchdog, and
// llvmpipe's silent limit of 65,535 loop steps.
inline constexpr std::size_t serial_launch_bytes = 64 << 10;

constexpr std::size_t blocks_in(std::size_t bytes) { return (bytes + 15) / 16; }

// A key's record, in blocks. Its last round key has one place, whatever the key's size.
inline constexpr unsigned last_round_key = 14;
inline constexpr unsigned schedule_blocks = 15;
inline constexpr unsigned tweak_keys_at = schedule_blocks;   // XTS: a second schedule
inline constexpr unsigned hash_powers_at = schedule_blocks;  // GCM: H to H^8, as in ghash.hpp

// Places count blocks. A chunk's work list holds its segments, then their extras, and for GCM then
// a sum for each segment, which starts as zeros.
struct alignas(16) Segment {
  // CBC's previous ciphertext, CTR's first counter, XTS's tweak before its encryption, or GCM's J0.
  std::uint32_t iv[4];

  std::uint32_t start;  // in the chunk's text
  std::uint32_t bytes;  // only a message's last segment may end within a block
  std::uint32_t key;    // the place of its record
  // In the work list. For XTS, x^blocks_before, unless that is 1. For GCM, the header blocks, and
  // then the block of lengths if the segment closes its message.
  std::uint32_t extras;

  std::uint32_t blocks_before;  // of the message's text
  std::uint32_t header_blocks;  // hashed ahead of the text, and not encrypted
  std::uint32_t blocks_after;   // that the message's later segments hash
  std::uint32_t closes;         // 1 if its sum takes the block of lengths and the tag's mask
};

inline constexpr unsigned segment_size_in_blocks = sizeof(Segment) / 16;

}  // namespace aesbench::common
