#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "aesbench/cipher.hpp"

namespace aesbench {

struct MessageShape {
  std::size_t bytes = 0;
  std::uint32_t key = 0;
};

inline std::uint64_t total_bytes(std::span<const MessageShape> messages) {
  std::uint64_t total = 0;
  for (const MessageShape& message : messages) total += message.bytes;
  return total;
}

// The modes that take whole blocks round a length up to them.
constexpr std::size_t run_bytes(Cipher cipher, std::size_t bytes) {
  return cipher.whole_blocks() ? (bytes + block_bytes - 1) / block_bytes * block_bytes : bytes;
}

// `nonce_bytes` is a length that was asked for. Only a cipher that authenticates heeds it.
constexpr std::size_t iv_bytes_of(Cipher cipher, std::optional<std::size_t> nonce_bytes) {
  return cipher.authenticates() && nonce_bytes ? *nonce_bytes : cipher.iv_bytes();
}

// All that decides a pass's bytes, and where they lie.
struct PassShape {
  Cipher cipher;
  Direction direction = Direction::encrypt;
  std::vector<MessageShape> messages = {};
  std::uint64_t seed = 0;
  std::size_t keys = 1;
  std::size_t burst = 1;
  // The first message of each burst, where they differ in length, as a disk's requests do. `burst`
  // is then the longest.
  std::vector<std::size_t> burst_starts = {};
  // If set, the messages are a disk's sectors: a burst's lie side by side, and each IV is a number,
  // little-endian, this much above the last.
  std::uint64_t sector_step = 0;
  // A disk never has a tweak past 64 bits, and a device may pay extra for one.
  bool short_tweaks = false;
  // It is one message, though XTS cuts it into data units.
  bool is_plain_size = false;
  std::optional<std::size_t> nonce_bytes = {};  // these three are for the modes that authenticate
  std::size_t aad_bytes = 0;
  std::size_t tag_bytes = block_bytes;
  bool in_place = false;

  // For `verify`.
  std::optional<Block> iv = {};            // every message's, instead of a random one
  std::optional<std::size_t> forged = {};  // the message that arrives with a wrong tag
  bool ragged_headers = false;   // IVs, additional data and tags have any length, up to those
  std::size_t input_offset = 0;  // from a page's start
  std::size_t output_offset = 0;

  std::size_t bursts() const {
    return burst_starts.empty() ? (messages.size() + burst - 1) / burst : burst_starts.size();
  }
  // Past the last burst, it is the number of messages.
  std::size_t start_of_burst(std::size_t index) const {
    if (burst_starts.empty()) return std::min(index * burst, messages.size());
    return index < burst_starts.size() ? burst_starts[index] : messages.size();
  }
  std::size_t iv_bytes() const { return iv_bytes_of(cipher, nonce_bytes); }
};

}  // namespace aesbench
