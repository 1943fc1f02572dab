#pragma once

#include <string>

#pragma GCC visibility push(default)
namespace aesbench {

// The host's processor, for the `device` column of backends that run on it.
const std::string& cpu_name();

// The extensions that matter to AES, separated by blanks.
std::string cpu_extensions();

}  // namespace aesbench
#pragma GCC visibility pop
