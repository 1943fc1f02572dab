// No test of ours has seen a user's code. So where it encrypts real data, OpenSSL does the same
// work beside it. If they differ, the output is zeroed and DeviceError is thrown.
#pragma once

#include <memory>

#include "aesbench/target.hpp"

namespace aesbench {

// For real data. It probes the target and opens it, with a witness if it runs a user's code.
std::unique_ptr<BurstContext> open_witnessed(const Target& target, Cipher cipher,
                                             Direction direction, std::span<const Bytes> keys,
                                             Demand demand);

}  // namespace aesbench
