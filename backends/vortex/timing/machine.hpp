#pragma once

#include "vortex/timing/core.hpp"

namespace aesbench::vortex {

// Runs the program in `memory` from reset, with cold caches, until every warp has ended and every
// store has reached DRAM. Adds to `statistics`. A fault throws DeviceError.
void run_machine(const Config& config, Memory& memory, Statistics& statistics,
                 const Tracer& tracer = {});

}  // namespace aesbench::vortex
