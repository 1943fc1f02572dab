#pragma once

#include <string>
#include <string_view>

#include "system/input_file.hpp"
#include "workload/workload.hpp"

namespace aesbench {

inline constexpr std::string_view pcapng_mark = "\n\r\r\n";

// A message for each IP packet on a wire of that MTU: what ESP encrypted, or would encrypt in
// tunnel mode. Throws InputError, or Unavailable for the pcap format
// in a build without libpcap.
Workload read_capture(InputFile& file, const HowToRead& reading);

// Empty if this build reads every capture; otherwise what to install.
std::string why_no_captures();

}  // namespace aesbench
