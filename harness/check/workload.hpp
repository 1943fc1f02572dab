#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "check/guarded_buffer.hpp"
#include "check/reference.hpp"

namespace aesbench {

struct WorkloadShape {
  Cipher cipher;
  Direction direction = Direction::encrypt;
  std::size_t bytes = 0;
  std::uint64_t seed = 0;
  std::size_t xts_unit = 4096;
  std::size_t gcm_iv_bytes = 12;
  std::size_t gcm_aad_bytes = 0;
  std::optional<Block> iv = {};  // instead of a random one
};

void fill_random(std::span<std::uint8_t> bytes, std::uint64_t seed);

// Calls run(message) for each XTS data unit. The tweak counts up, little-endian, and a tail shorter
// than a block joins the unit before it.
template <typename Run>
void for_each_data_unit(Message message, std::size_t unit_bytes, Run&& run) {
  Block tweak;
  std::copy_n(message.iv.begin(), block_bytes, tweak.begin());
  for (std::size_t left = message.bytes;;) {
    message.bytes = left < unit_bytes + block_bytes ? left : unit_bytes;
    run(message);
    if ((left -= message.bytes) == 0) return;
    message.in += message.bytes;
    message.out += message.bytes;
    for (std::size_t i = 0; i < block_bytes && ++tweak[i] == 0;) ++i;
    message.iv = tweak;
  }
}

// A seeded random key and message, with the output that a reference gives for them.
// The input lies in memory from `context`, if it supplies any.
struct Workload {
  Workload(const WorkloadShape& shape, Reference reference, Context* context = nullptr,
           std::size_t misalignment = 0);

  // The key depends on the seed and the cipher alone, so a context can be opened first.
  static std::vector<std::uint8_t> key_for(Cipher cipher, std::uint64_t seed);

  // Throws WrongOutput if a backend wrote to the input.
  void check_input() const;

  WorkloadShape shape;
  std::vector<std::uint8_t> key;
  std::vector<std::uint8_t> iv;
  std::vector<std::uint8_t> additional_data;
  Block iv_block{};
  Block tag{};
  GuardedBuffer input;
  GuardedBuffer expected;

 private:
  std::size_t input_digest_ = 0;
};

}  // namespace aesbench
