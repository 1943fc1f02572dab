#pragma once

#include "aesbench/backend.hpp"

namespace aesbench::fpga {

// A message whose key is in a slot.
struct Job {
  const Message* message = nullptr;
  unsigned slot = 0;
  std::uint8_t* authentic = nullptr;
};

}  // namespace aesbench::fpga
