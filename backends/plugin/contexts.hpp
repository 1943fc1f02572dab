#pragma once

#include "aesbench/burst.hpp"
#include "plugin/library.hpp"

namespace aesbench::plugin {

std::unique_ptr<Context> open_one_key(const Library& library, const Request& request, Bytes key);

std::unique_ptr<BurstContext> open_many_keys(const Library& library, const Request& request,
                                             std::span<const Bytes> keys);

}  // namespace aesbench::plugin
