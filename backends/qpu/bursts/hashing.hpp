// Deals blocks that lie in the GPU's memory to the lanes of the GHASH program.
#pragma once

#include "common/ghash.hpp"
#include "qpu/bursts/key_table.hpp"

namespace aesbench::qpu {

// Consecutive blocks of one hash.
struct HashedBlocks {
  BusAddress start;
  std::size_t count;
  std::size_t after;  // how many more the hash has
  std::uint32_t key;
  common::HashElement* total;  // their share is added to this
};

// What stage_hashing() takes from a slot, at most, for each unit of the chunk.
inline constexpr std::size_t hashing_bytes_for_a_unit = 1024;

StagedChunk stage_hashing(const Launcher& launcher, const KeyTable& keys, StagingSlot& slot,
                          const std::vector<HashedBlocks>& parts);

}  // namespace aesbench::qpu
