// No test of ours has seen a user's code. So where it encrypts real data, OpenSSL does the same
// work beside it. If they differ, the output is zeroed and DeviceError is thrown.
#pragma once

#include <memory>

#include "aesbench/target.hpp"

namespace aesbench {

// As Target::open() and open_bursts(), with a witness if the target runs a user's code.
std::unique_ptr<Context> open_witnessed(const Target& target, Cipher cipher, Direction direction,
                                        Bytes key);
std::unique_ptr<BurstContext> open_witnessed_bursts(const Target& target, Cipher cipher,
                                                    Direction direction,
                                                    std::span<const Bytes> keys);

}  // namespace aesbench
