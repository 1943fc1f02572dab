#pragma once

#include "aesbench/burst.hpp"
#include "openssl/loaded_provider.hpp"

namespace aesbench::openssl {

// Runs each burst as one of OpenSSL's asynchronous jobs. While the provider has paused one for its
// device, the others go on. A burst is waited for on the thread that submitted it.
std::unique_ptr<BurstContext> bursts_as_jobs(const LoadedProvider& provider, const Request& request,
                                             std::span<const Bytes> keys);

}  // namespace aesbench::openssl
