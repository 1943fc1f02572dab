#pragma once

#include <stdexcept>

namespace aesbench::qpu {

// Why a program cannot go on. The machine adds where, and reports a DeviceError.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace aesbench::qpu
