#pragma once

#include <string>

namespace aesbench::fpga {

// Which of our two modules a design has the ports of.
enum class Ports { stream, burst };

// From the header that Verilator wrote for it. Throws InputError that names each wrong port.
Ports check_ports(const std::string& header);

}  // namespace aesbench::fpga
