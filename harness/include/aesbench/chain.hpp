// What links one piece of a message to the next.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "aesbench/cipher.hpp"

#pragma GCC visibility push(default)
namespace aesbench {

// Adds over all 128 bits, big-endian.
constexpr Block add_to_counter(const Block& counter, std::uint64_t blocks) {
  using Halves = std::array<std::uint64_t, 2>;
  const auto halves = std::bit_cast<Halves>(counter);
  const std::uint64_t low = __builtin_bswap64(halves[1]) + blocks;
  const std::uint64_t high = __builtin_bswap64(halves[0]) + (low < blocks ? 1 : 0);
  return std::bit_cast<Block>(Halves{__builtin_bswap64(high), __builtin_bswap64(low)});
}

constexpr bool uses_inverse_cipher(Mode mode, Direction direction) {
  return direction == Direction::decrypt && info_of(mode).decrypts_with_inverse;
}

struct Chunk {
  Block iv;  // from which the mode goes on here, such as CTR's first counter
  const std::uint8_t* in;
  std::uint8_t* out;
  std::size_t bytes;  // whole blocks, but for the end of a CTR, CFB or OFB message

  std::size_t blocks() const { return (bytes + block_bytes - 1) / block_bytes; }
};

// Cuts a message of a mode that streams into chunks, and carries the IV across.
class Chain {
 public:
  Chain(Mode mode, Direction direction)
      : link_(info_of(mode).link), serial_(Cipher{mode}.is_serial(direction)) {}

  void start(const Block& iv) { iv_ = iv; }
  const Block& iv() const { return iv_; }

  // Whether each block needs the output of the one before.
  bool serial() const { return serial_; }

  // How far a device that counts in only 32 bits may go in one launch.
  std::uint64_t bytes_before_carry() const {
    if (link_ != Link::counter) return UINT64_MAX;
    const std::uint32_t low =
        __builtin_bswap32(std::bit_cast<std::array<std::uint32_t, 4>>(iv_)[3]);
    return ((std::uint64_t{1} << 32) - low) * block_bytes;
  }

  // Calls run(chunk) in order. It may leave a chunk in flight, unless the chain is serial.
  template <typename Run>
  void for_each_chunk(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes,
                      std::size_t chunk_bytes, Run&& run) {
    for (std::size_t done = 0; done < bytes;) {
      const Chunk chunk{iv_, in + done, out + done, std::min(chunk_bytes, bytes - done)};
      done += chunk.bytes;
      if (link_ == Link::counter) iv_ = add_to_counter(iv_, chunk.blocks());
      const bool goes_on = chunk.bytes % block_bytes == 0;
      // Taken first, because working in place overwrites it.
      if (goes_on) take_last_input(in + done - block_bytes);
      run(chunk);
      if (goes_on) take_last_output(out + done - block_bytes);
    }
  }

 private:
  void take_last_input(const std::uint8_t* block) {
    if (link_ == Link::keystream || (link_ == Link::ciphertext && !serial())) {
      std::memcpy(iv_.data(), block, block_bytes);
    }
  }

  // OFB goes on from its keystream, which is the input plus the output.
  void take_last_output(const std::uint8_t* block) {
    if (link_ == Link::keystream) {
      for (std::size_t i = 0; i < block_bytes; ++i) iv_[i] ^= block[i];
    } else if (serial()) {
      std::memcpy(iv_.data(), block, block_bytes);
    }
  }

  Link link_;
  bool serial_;
  Block iv_{};
};

}  // namespace aesbench
#pragma GCC visibility pop
