#pragma once

#include <array>

#include "aesbench/backend.hpp"

namespace aesbench {

// The times of a Cost that grow with the work, and so are summed and scaled. Set-up does not.
inline constexpr std::array work_times = {&Cost::seconds, &Cost::kernel_seconds,
                                          &Cost::cpu_seconds};

}  // namespace aesbench
