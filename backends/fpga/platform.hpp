// The system round the core. model.md gives the source of each default.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace aesbench::fpga {

// Changes whenever the same settings give other figures.
inline constexpr int model_version = 3;

struct Platform {
  double clock_hz = 100e6;
  unsigned cores = 1;
  unsigned read_cycles = 20;
  unsigned write_cycles = 10;
  std::size_t dma_bytes = 1 << 20;
  unsigned dma_setup_cycles = 220;
  unsigned dma_latency_cycles = 45;
  double dma_percent = 74.64;
  unsigned dma_first_descriptor_cycles = 38;
  double dma_descriptor_cycles = 9;
  double host_descriptor_cycles = 3;
  double host_call_cycles = 20;
  double host_bytes_per_second = 1e9;
  unsigned slots = 256;
  unsigned watchdog_cycles = 10'000;
  std::string trace = {};
  // Both streams pause at random. It tries a core's handshakes, and is never timed.
  bool pauses = false;

  double seconds(double cycles) const { return cycles / clock_hz; }
};

}  // namespace aesbench::fpga
