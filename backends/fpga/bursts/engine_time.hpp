// What the DMA engine takes for a launch, beside the cycles that the RTL counted.
#pragma once

#include "fpga/bursts/ring.hpp"
#include "fpga/bus.hpp"

namespace aesbench::fpga {

// In cycles of the core's clock.
struct EngineTime {
  std::size_t descriptors = 0;
  double busy = 0;   // all of its work, most of which goes on beside the core's
  double added = 0;  // how much longer it makes the launch
};

EngineTime engine_time(const Ring& ring, const Transfer& transfer, const Platform& platform);

}  // namespace aesbench::fpga
