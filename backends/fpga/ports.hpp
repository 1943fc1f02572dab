// A simulated design, seen only through its AXI ports. A user's core is compiled with this file, so
// it includes none of ours.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace aesbench::fpga {

struct Beat {
  bool valid = false;
  bool last = false;
  std::uint16_t keep = 0;
  std::array<std::uint8_t, 16> data{};
};

// The master writes whole words, and is always ready for a register's response.
struct Inputs {
  bool reset = false;
  bool awvalid = false;
  bool wvalid = false;
  bool arvalid = false;
  bool tready = true;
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
  bool refused = false;
  std::uint8_t bresp = 0;
  std::uint32_t rdata = 0;
  Beat beat = {};
};

class Rtl {
 public:
  virtual ~Rtl() = default;

  // One rising edge of the clock. Returns the outputs as that edge sees them. Throws
  // std::runtime_error if a user's design stops the simulation.
  virtual Outputs clock(const Inputs& inputs) = 0;

  // The whole waveform as VCD text, or nothing if it has not grown since the last call.
  virtual std::string_view new_waveform() = 0;
};

}  // namespace aesbench::fpga
