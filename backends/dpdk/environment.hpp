// DPDK's environment (EAL), which starts once in a process, and the attaching of devices to it.
#pragma once

#include <cstdint>
#include <string>

#include "dpdk/choice.hpp"

namespace aesbench::dpdk {

// Starts DPDK if this is the first device, and gives the device's number. Throws Unavailable.
// One thread may call it at a time, and once for each device.
std::uint8_t attach(const Choice& choice);

// Throws Unavailable, with what to do about it.
[[noreturn]] void report_full_memory(const std::string& wanted_for);

}  // namespace aesbench::dpdk
