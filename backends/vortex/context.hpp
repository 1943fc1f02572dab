#pragma once

#include <memory>

#include "aesbench/backend.hpp"
#include "vortex/config.hpp"
#include "vortex/isa/program.hpp"

namespace aesbench::vortex {

// The device, and how the modelled host reaches it.
struct Platform {
  Config config;
  double clock_hz = 0;
  std::size_t launch_bytes = 0;
  double launch_seconds = 0;
  double link_bytes_per_second = 0;
  bool hybrid_key_expansion = false;
};

std::unique_ptr<Context> make_context(const Platform& platform,
                                      std::shared_ptr<const Program> program,
                                      const Request& request, Bytes key);

}  // namespace aesbench::vortex
