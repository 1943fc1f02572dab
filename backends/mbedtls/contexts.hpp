#pragma once

#include "aesbench/backend.hpp"

namespace aesbench::mbedtls {

// rekey() gives it its key.
std::unique_ptr<Context> make_context(const Request& request);

}  // namespace aesbench::mbedtls
