#pragma once

#include "aesbench/burst.hpp"
#include "cuda/runtime.hpp"

namespace aesbench::cuda {

// A launch for each message, in ECB, CBC or CTR.
std::unique_ptr<BurstContext> open_message_context(std::shared_ptr<const Runtime> runtime,
                                                   const Request& request,
                                                   std::span<const Bytes> keys);

// A launch for many messages, on `ttable`.
std::unique_ptr<BurstContext> open_burst_context(std::shared_ptr<const Runtime> runtime,
                                                 const Request& request,
                                                 std::span<const Bytes> keys);

}  // namespace aesbench::cuda
