#pragma once

#include "aesbench/burst.hpp"
#include "linux/routes.hpp"

namespace aesbench::linux {

// The route must be open.
std::unique_ptr<BurstContext> open_context(const Route& route, const Request& request,
                                           std::span<const Bytes> keys);

}  // namespace aesbench::linux
