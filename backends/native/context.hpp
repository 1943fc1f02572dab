#pragma once

#include "native/kernel.hpp"

namespace aesbench::native {

std::unique_ptr<BurstContext> open_context(const Routines& routines, const Request& request,
                                           std::span<const Bytes> keys);

std::vector<Setting> context_settings();

// Those that routines.hpp has.
std::vector<Mode> native_modes();

}  // namespace aesbench::native
