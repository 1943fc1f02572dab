// A simulated design, seen only through its AXI ports.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "aesbench/cipher.hpp"

namespace aesbench::fpga {

enum class Design { pipelined, iterative, lite };

inline constexpr unsigned max_cores = 8;
inline constexpr std::uint64_t traced_cycles = 20'000;

struct Beat {
  bool valid = false;
  bool last = false;
  std::uint16_t keep = 0;
  Block data{};
};

// The master writes whole words, and is always ready for a response or a beat.
struct Inputs {
  bool reset = false;
  bool awvalid = false;
  bool wvalid = false;
  bool arvalid = false;
  std::uint32_t address = 0;
  std::uint32_t wdata = 0;
  Beat beat = {};
};

struct Outputs {
  bool awready = false;
  bool wready = false;
  bool bvalid = false;
  bool arready = false;
  bool rvalid = false;
  bool tready = false;
  std::uint8_t bresp = 0;
  std::uint32_t rdata = 0;
  Beat beat = {};
};

class Rtl {
 public:
  virtual ~Rtl() = default;

  // One rising edge of the clock. Returns the outputs as that edge sees them.
  virtual Outputs clock(const Inputs& inputs) = 0;

  // Brings the waveform's file up to date, if there is one.
  virtual void save_trace() = 0;
};

// An empty `trace` records no waveform.
std::unique_ptr<Rtl> verilated_rtl(Design design, const std::string& trace, double clock_hz);

std::string verilator_version();

}  // namespace aesbench::fpga
