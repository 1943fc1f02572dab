#pragma once

#include "aesbench/burst.hpp"

namespace aesbench::ipsecmb {

// GCM, through the direct calls. The library has no way to work across its messages.
std::unique_ptr<BurstContext> open_gcm_bursts(const Request& request, std::span<const Bytes> keys);

// ECB, CBC and CTR, as jobs. A burst of CBC or CTR is one call, in which CBC runs in many lanes.
std::unique_ptr<BurstContext> open_job_bursts(const Request& request, std::span<const Bytes> keys);

}  // namespace aesbench::ipsecmb
