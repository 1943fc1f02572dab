#pragma once

#include "aesbench/backend.hpp"

namespace aesbench::nettle {

// rekey() gives it its key.
std::unique_ptr<Context> make_context(const Request& request);

bool has_gcm_siv();

}  // namespace aesbench::nettle
