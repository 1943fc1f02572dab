#pragma once

#include <filesystem>
#include <memory>

#include "aesbench/energy.hpp"

namespace aesbench {

// The energy of all the CPU's packages, from Linux's powercap. Null if there is no counter, or if
// we may not read it: since Linux 5.10 only root may.
std::unique_ptr<EnergyMeter> rapl_meter(const std::filesystem::path& root = "/sys/class/powercap");

}  // namespace aesbench
