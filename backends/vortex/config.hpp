// The shape of a simulated device. The defaults are the machine of Adams et al. (CARRV 2021).
#pragma once

#include <cstdint>

namespace aesbench::vortex {

using Cycle = std::uint64_t;

// Cores, warps and threads are tracked in bit masks.
inline constexpr unsigned max_cores = 64;
inline constexpr unsigned max_warps = 32;
inline constexpr unsigned max_threads = 32;

// What a core can run: the paper's hardware, the ratified crypto extensions, or those and Zbkc.
enum class Isa : std::uint8_t { paper, ratified, zbkc };

struct Config {
  unsigned cores = 16;
  unsigned warps = 4;
  unsigned threads = 4;
  unsigned icache_bytes = 16384;  // a power of two
  unsigned dcache_bytes = 16384;  // a power of two
  unsigned dram_latency = 60;
  Isa isa = Isa::ratified;
  unsigned clmul_latency = 8;
  // Instructions that a warp may run without adding to the output.
  std::uint32_t watchdog = 250'000;
};

}  // namespace aesbench::vortex
