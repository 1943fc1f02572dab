#pragma once

#include <string>

namespace aesbench {

// CPU, system and feature masks, as "name=value" pairs. Equal strings mean comparable machines.
const std::string& host_description();

// aesbench, method, compiler and libraries.
const std::string& harness_versions();

// Whether this program's instructions are being translated, by qemu-user, or by qemu-system on x86.
bool host_is_emulated();

std::string utc_now();

}  // namespace aesbench
