#pragma once

#include <memory>
#include <string>

#include "aesbench/energy.hpp"

namespace aesbench::cuda {

// The energy counter of the card at that PCI address, which cards have from Volta on. NVML comes
// with the driver, so it is loaded at run time. Null if it, or the counter, is missing.
std::unique_ptr<EnergyMeter> nvml_meter(const std::string& pci_address,
                                        const char* library = "libnvidia-ml.so.1");

}  // namespace aesbench::cuda
