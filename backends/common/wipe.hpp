#pragma once

#include <cstddef>
#include <cstring>

namespace aesbench::common {

// A store that the compiler cannot drop.
inline void wipe(void* secret, std::size_t bytes) { explicit_bzero(secret, bytes); }

}  // namespace aesbench::common
