#pragma once

#include <string>

#include "system/input_file.hpp"
#include "workload/workload.hpp"

namespace aesbench {

// A message for each IP packet, as long as ESP in tunnel mode would encrypt. Nothing but lengths is
// taken. Throws InputError, or Unavailable in a build without libpcap.
Workload read_capture(InputFile& file);

// Empty if this build reads captures; otherwise what to install.
std::string why_no_captures();

}  // namespace aesbench
