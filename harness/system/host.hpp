#pragma once

#include <cstdint>
#include <string>

namespace aesbench {

// CPU, system and feature masks, as "name=value" pairs. Equal strings mean comparable machines.
const std::string& host_description();

// aesbench, method, compiler and libraries.
const std::string& harness_versions();

// Whether this program's instructions are being translated, as under qemu-user.
bool host_is_emulated();

// The least of physical memory, the control group's limit and the address space.
std::uint64_t usable_memory();

std::string utc_now();

}  // namespace aesbench
