#pragma once

#include <cstdint>

#include "vortex/config.hpp"

namespace aesbench::vortex {

// Summed over cores and launches, but for `cycles`, which is the device's.
struct Statistics {
  Cycle cycles = 0;
  std::uint64_t instructions = 0;  // active threads, as Vortex counts them

  // Each cycle of a running core is exactly one of these five.
  std::uint64_t warp_instructions = 0;
  std::uint64_t stall_fetch = 0;       // no decoded instruction to offer
  std::uint64_t stall_scoreboard = 0;  // a register is busy
  std::uint64_t stall_load_store = 0;  // that unit's queue is full
  std::uint64_t stall_unit = 0;        // the divider or the write-back port is busy

  std::uint64_t icache_misses = 0;
  std::uint64_t dcache_reads = 0;
  std::uint64_t dcache_misses = 0;
  std::uint64_t dram_reads = 0;
  std::uint64_t dram_writes = 0;
};

}  // namespace aesbench::vortex
