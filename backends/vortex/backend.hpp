#pragma once

#include <memory>

#include "aesbench/backend.hpp"

namespace aesbench::vortex {

std::unique_ptr<Backend> make_backend();

}  // namespace aesbench::vortex
