#pragma once

#include "aesbench/burst.hpp"
#include "dpdk/device.hpp"

namespace aesbench::dpdk {

// It has one of the device's queue pairs to itself.
std::unique_ptr<BurstContext> open_context(CryptoDevice& device, const Request& request,
                                           std::span<const Bytes> keys);

}  // namespace aesbench::dpdk
