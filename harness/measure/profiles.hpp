#pragma once

#include <vector>

#include "aesbench/backend.hpp"

namespace aesbench {

bool is_throttled(const Cost& cost);

// Of a real device's profiles, the one with the median kernel time, with the median of each level.
// But a throttled one taints them all.
Cost typical_profile(std::vector<Cost> profiles);

}  // namespace aesbench
