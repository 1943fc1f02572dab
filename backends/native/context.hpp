#pragma once

#include "native/kernel.hpp"

namespace aesbench::native {

std::unique_ptr<Context> open_context(const Routines& routines, const Request& request, Bytes key);

std::vector<Setting> context_settings();

}  // namespace aesbench::native
