// The programs that one cipher's bursts need, as one piece of code.
#pragma once

#include "qpu/design.hpp"
#include "qpu/isa/assembly.hpp"

namespace aesbench::qpu {

struct BurstPrograms {
  enum Entry : std::uint8_t {
    units,
    single_blocks,  // ECB encryption, for XTS's tweaks and GCM's H
    tweaks,
    hash,
  };

  std::string source;
  Code code;
  std::array<std::size_t, 4> offsets = {};  // of each entry, in bytes
};

// Compiled on first use.
const BurstPrograms& burst_programs(Variant variant);

}  // namespace aesbench::qpu
