#pragma once

#include "aesbench/backend.hpp"

namespace aesbench::common {

// For a device whose cost comes free with the work, as a model's does: it implements only
// profile().
class ProfilingContext : public Context {
 public:
  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) final {
    profile(in, out, bytes);
  }
  Cost profile(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override = 0;
};

}  // namespace aesbench::common
