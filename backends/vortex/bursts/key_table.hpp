// The device memory that holds a context's keys from one launch to the next.
#pragma once

#include <vector>

#include "aesbench/backend.hpp"
#include "vortex/kernels/burst_abi.h"

namespace aesbench::vortex {

class KeyTable {
 public:
  // Throws Unsupported if the keys do not fit.
  KeyTable(Cipher cipher, Direction direction, bool hash_by_table, std::span<const Bytes> keys);
  KeyTable(const KeyTable&) = delete;
  KeyTable& operator=(const KeyTable&) = delete;
  ~KeyTable();

  // Completes a GCM key's record, from the encryption of a block of zeros.
  void set_hash_key(std::size_t key, const Block& h);

  std::span<std::uint8_t> memory() { return memory_; }
  std::uint32_t address_of(std::size_t key) const { return VORTEX_KEYS + offset_of(key); }
  static constexpr std::uint32_t tweak_powers = VORTEX_KEYS;

 private:
  std::size_t offset_of(std::size_t key) const { return start_ + key * stride_; }

  bool hash_by_table_;
  std::size_t start_;
  std::size_t stride_;
  std::vector<std::uint8_t> memory_;
};

}  // namespace aesbench::vortex
