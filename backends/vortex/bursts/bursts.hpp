#pragma once

#include "aesbench/burst.hpp"
#include "vortex/built_in.hpp"
#include "vortex/platform.hpp"

namespace aesbench::vortex {

std::unique_ptr<BurstContext> make_burst_context(const Platform& platform, BurstKernel kernel,
                                                 const Request& request,
                                                 std::span<const Bytes> keys);

}  // namespace aesbench::vortex
