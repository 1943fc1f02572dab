#pragma once

#include <memory>

#include "aesbench/burst.hpp"
#include "vortex/isa/program.hpp"
#include "vortex/platform.hpp"

namespace aesbench::vortex {

// Launches the program for each message, in ECB, CBC or CTR.
std::unique_ptr<BurstContext> make_message_context(const Platform& platform,
                                                   std::shared_ptr<const Program> program,
                                                   const Request& request,
                                                   std::span<const Bytes> keys);

}  // namespace aesbench::vortex
