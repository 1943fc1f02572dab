// Our own designs, as Verilator compiled them into this program.
#pragma once

#include <memory>
#include <string>

#include "fpga/platform.hpp"
#include "fpga/ports.hpp"

namespace aesbench::fpga {

// Those with a number are smaller forms, for AES-128 alone.
enum class Design { pipelined, pipelined128, iterative, iterative128, lite, batch, gcm128, xts128 };

constexpr bool has_batch_shell(Design design) {
  return design == Design::batch || design == Design::gcm128;
}
constexpr bool has_slots(Design design) {
  return has_batch_shell(design) || design == Design::xts128;
}

inline constexpr unsigned max_cores = 8;

std::unique_ptr<Rtl> verilated_rtl(Design design, const Platform& platform);

std::string verilator_version();

}  // namespace aesbench::fpga
