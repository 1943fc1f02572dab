// The shape of a simulated device. The defaults are the machine of Adams et al. (CARRV 2021).
#pragma once

#include <cstddef>
#include <cstdint>

namespace aesbench::vortex {

using Cycle = std::uint64_t;

// Cores, warps and threads are tracked in bit masks.
inline constexpr unsigned max_cores = 64;
inline constexpr unsigned max_warps = 32;
inline constexpr unsigned max_threads = 32;

// Of an instruction that the scoreboard times.
inline constexpr unsigned min_latency = 4;
inline constexpr unsigned max_latency = 48;

inline constexpr unsigned max_dram_bandwidth = 512;

// What a core can run: the paper's hardware, or the ratified crypto extensions. To those, `zbkc`
// adds Zbkc, and `custom` also adds the instructions that no standard has.
enum class Isa : std::uint8_t { paper, ratified, zbkc, custom };

struct Config {
  unsigned cores = 16;
  unsigned warps = 4;
  unsigned threads = 4;
  unsigned icache_bytes = 16384;  // a power of two
  unsigned dcache_bytes = 16384;  // a power of two
  unsigned dram_latency = 60;
  unsigned dram_bandwidth = 64;  // bytes a cycle
  Isa isa = Isa::ratified;
  unsigned aes_latency = 5;
  unsigned clmul_latency = 8;
  // Instructions that a warp may run without adding to the output.
  std::uint32_t watchdog = 250'000;

  std::size_t threads_in_device() const { return std::size_t{cores} * warps * threads; }
};

}  // namespace aesbench::vortex
