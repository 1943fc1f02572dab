// The shape of a simulated device. The defaults are the machine of Adams et al. (CARRV 2021).
#pragma once

#include <cstdint>

namespace aesbench::vortex {

using Cycle = std::uint64_t;

// Cores, warps and threads are tracked in bit masks.
inline constexpr unsigned max_cores = 64;
inline constexpr unsigned max_warps = 32;
inline constexpr unsigned max_threads = 32;

struct Config {
  unsigned cores = 16;
  unsigned warps = 4;
  unsigned threads = 4;
  unsigned icache_bytes = 16384;  // a power of two
  unsigned dcache_bytes = 16384;  // a power of two
  unsigned dram_latency = 60;
  // Instructions that a warp may run without adding to the output.
  std::uint32_t watchdog = 250'000;
};

}  // namespace aesbench::vortex
