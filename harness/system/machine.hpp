// The machine, in the words of a profile. None of them tells who owns it. Tests give another root.
#pragma once

#include <filesystem>
#include <string>

#include "system/affinity.hpp"

namespace aesbench {

// Such as "Raspberry Pi 4 Model B Rev 1.4". Empty for a machine without a device tree, such as a
// PC.
std::string board_name(const std::filesystem::path& root = "/");

// Such as "Debian GNU/Linux 12 (bookworm), Linux 6.1, aarch64".
std::string system_name(const std::filesystem::path& root = "/");

// How any of the CPUs is set to run below its best, such as "its governor is powersave". Or empty.
std::string power_saving(const CpuList& cpus, const std::filesystem::path& root = "/");

// How often an x86's cores have been slowed for their heat, since it started.
std::uint64_t times_too_hot(const CpuList& cpus, const std::filesystem::path& root = "/");

}  // namespace aesbench
