#pragma once

#include <string>

#include "fpga/rtl.hpp"

namespace aesbench::fpga {

// One self-contained file.
std::string verilog_of(const std::string& kernel, Design design, unsigned lite_cores);

}  // namespace aesbench::fpga
