#pragma once

#include <cstdint>
#include <span>

namespace aesbench {

// At most 256 bytes, from the system's generator. Throws Error if it gives none.
void fill_at_random(std::span<std::uint8_t> bytes);

}  // namespace aesbench
