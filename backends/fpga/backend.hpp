#pragma once

#include <memory>

#include "aesbench/backend.hpp"

namespace aesbench::fpga {

std::unique_ptr<Backend> make_backend();

}  // namespace aesbench::fpga
