#pragma once

#include "aesbench/burst.hpp"
#include "plugin/library.hpp"

namespace aesbench::plugin {

std::unique_ptr<BurstContext> open_context(const Library& library, const Request& request,
                                           std::span<const Bytes> keys);

}  // namespace aesbench::plugin
