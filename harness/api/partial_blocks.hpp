// What a message needs when it does not end on a block: padding, or a part of a keystream block.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>

#include "aesbench/cipher.hpp"

namespace aesbench {

// PKCS #7: fills a message's last block, of which `text_bytes` < 16 are text.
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

// Lets CTR or OFB go on from the middle of a block, over a context that takes only whole blocks.
struct Keystream {
  Block block{};
  std::size_t used = 0;  // of the block; at 0 there is none left

  ~Keystream() { explicit_bzero(block.data(), block.size()); }

  // process(in, out, bytes) continues the message by whole blocks.
  template <typename Process>
  void apply(Bytes in, std::uint8_t* out, Process&& process) {
    std::size_t done = used == 0 ? 0 : spend(in, out);
    const std::size_t whole = (in.size() - done) / block_bytes * block_bytes;
    if (whole > 0) process(in.data() + done, out + done, whole);
    done += whole;
    if (done == in.size()) return;
    block = {};
    process(block.data(), block.data(), block_bytes);
    spend(in.subspan(done), out + done);
  }

 private:
  // Returns how much of the input the block covered.
  std::size_t spend(Bytes in, std::uint8_t* out) {
    const std::size_t bytes = std::min(in.size(), block_bytes - used);
    for (std::size_t i = 0; i < bytes; ++i) out[i] = in[i] ^ block[used + i];
    used = (used + bytes) % block_bytes;
    return bytes;
  }
};

}  // namespace aesbench
