#pragma once

#include <memory>

#include "aesbench/backend.hpp"
#include "vortex/isa/program.hpp"
#include "vortex/platform.hpp"

namespace aesbench::vortex {

std::unique_ptr<Context> make_context(const Platform& platform,
                                      std::shared_ptr<const Program> program,
                                      const Request& request, Bytes key);

}  // namespace aesbench::vortex
