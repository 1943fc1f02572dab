#pragma once

#include "aesbench/burst.hpp"
#include "cuda/runtime.hpp"

namespace aesbench::cuda {

std::unique_ptr<Context> open_context(std::shared_ptr<const Runtime> runtime,
                                      const Request& request, Bytes key);

// For a kernel that takes a burst's messages one by one.
std::unique_ptr<BurstContext> open_key_by_key(std::shared_ptr<const Runtime> runtime,
                                              const Request& request, std::span<const Bytes> keys);

// For `ttable`.
std::unique_ptr<BurstContext> open_burst_context(std::shared_ptr<const Runtime> runtime,
                                                 const Request& request,
                                                 std::span<const Bytes> keys);

}  // namespace aesbench::cuda
