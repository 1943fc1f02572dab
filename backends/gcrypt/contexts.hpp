#pragma once

#include "aesbench/backend.hpp"
#include "gcrypt/library.hpp"

namespace aesbench::gcrypt {

// rekey() gives it its key.
std::unique_ptr<Context> make_context(const Library& library, const Request& request);

}  // namespace aesbench::gcrypt
