// Our own designs, as Verilator compiled them into this program.
#pragma once

#include <memory>
#include <string>

#include "fpga/platform.hpp"
#include "fpga/ports.hpp"

namespace aesbench::fpga {

enum class Design { pipelined, iterative, lite, burst };

inline constexpr unsigned max_cores = 8;

std::unique_ptr<Rtl> verilated_rtl(Design design, const Platform& platform);

std::string verilator_version();

}  // namespace aesbench::fpga
