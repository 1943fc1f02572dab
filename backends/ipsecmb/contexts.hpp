#pragma once

#include "aesbench/burst.hpp"

namespace aesbench::ipsecmb {

// GCM, through the direct calls. The library has no way to work across its messages.
std::unique_ptr<BurstContext> open_gcm_bursts(const Request& request, std::span<const Bytes> keys);

// ECB, CBC and CTR, as jobs. A burst of CBC or CTR is one call, in which CBC runs in many lanes.
std::unique_ptr<BurstContext> open_job_bursts(const Request& request, std::span<const Bytes> keys);

// CCM, whose MAC runs in many lanes, and ChaCha20-Poly1305.
std::unique_ptr<BurstContext> open_aead_bursts(const Request& request, std::span<const Bytes> keys);

// CBC with HMAC-SHA256. Both parts run in many lanes.
std::unique_ptr<BurstContext> open_cbc_hmac_bursts(const Request& request,
                                                   std::span<const Bytes> keys);

}  // namespace aesbench::ipsecmb
