// How a GCM message begins and ends on the host.
#pragma once

#include <algorithm>
#include <cstdint>

#include "aesbench/backend.hpp"

namespace aesbench::common {

// J0, for an IV of `usual_gcm_iv_bytes`. An IV of any other length is hashed instead.
inline Block first_counter_of_usual_iv(Bytes iv) {
  Block counter{};
  std::copy_n(iv.begin(), usual_gcm_iv_bytes, counter.begin());
  counter.back() = 1;
  return counter;
}

// Compares in constant time.
inline bool tag_matches(const std::uint8_t* computed, Bytes given) {
  std::uint8_t difference = 0;
  const auto compare = [&](std::size_t bytes) {
    for (std::size_t i = 0; i < bytes; ++i) difference |= computed[i] ^ given[i];
  };
  // A known length becomes a few vector instructions.
  given.size() == block_bytes ? compare(block_bytes) : compare(given.size());
  return difference == 0;
}

// Encryption writes the computed tag to the message, and decryption compares the two. Returns false
// for a wrong tag, with the output zeroed.
inline bool settle_tag(const Message& message, const Block& computed, Direction direction) {
  if (direction == Direction::encrypt) {
    std::copy_n(computed.begin(), message.tag.size(), message.tag.begin());
    return true;
  }
  if (tag_matches(computed.data(), message.tag)) return true;
  std::fill_n(message.out, message.bytes, 0);
  return false;
}

}  // namespace aesbench::common
