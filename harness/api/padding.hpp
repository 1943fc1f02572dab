// PKCS #7 padding, for `enc` and the provider.
#pragma once

#include <algorithm>
#include <optional>

#include "aesbench/cipher.hpp"

namespace aesbench {

// Fills a message's last block, of which `text_bytes` < 16 are text.
inline void pad(std::span<std::uint8_t, block_bytes> block, std::size_t text_bytes) {
  std::fill(block.begin() + text_bytes, block.end(), block_bytes - text_bytes);
}

// How much of a padded last block is text, or nothing if the padding is wrong. It reads every byte,
// so that its time does not tell which was wrong.
inline std::optional<std::size_t> text_bytes_of_padded(
    std::span<const std::uint8_t, block_bytes> block) {
  const std::size_t count = block.back();
  bool wrong = count - 1 >= block_bytes;
  for (std::size_t i = 0; i < block_bytes; ++i) {
    const bool is_padding = i + count >= block_bytes;
    wrong |= is_padding & (block[i] != count);
  }
  if (wrong) return std::nullopt;
  return block_bytes - count;
}

}  // namespace aesbench
