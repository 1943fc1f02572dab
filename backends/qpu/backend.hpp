#pragma once

#include <memory>

#include "aesbench/backend.hpp"
#include "qpu/board/system.hpp"

namespace aesbench::qpu {

std::unique_ptr<Backend> make_backend();
// On another system than the running one.
std::unique_ptr<Backend> make_backend_on(std::shared_ptr<System> system);

}  // namespace aesbench::qpu
