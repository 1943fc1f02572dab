// The experiments of Adams et al. that are not AES messages, on the paper's machine.
// Each checks its output, and throws DeviceError if that is wrong.
#pragma once

#include <string_view>

#include "aesbench/cipher.hpp"
#include "vortex/timing/statistics.hpp"

namespace aesbench::vortex {

// Two messages of 2 KiB for each thread.
Statistics hash_messages(std::string_view elf, const Config& config = {.isa = Isa::paper});

// One thread expands an AES-256 key; start-up is included, as in the paper.
Statistics expand_one_key(std::string_view elf, Direction direction, bool hybrid);

}  // namespace aesbench::vortex
