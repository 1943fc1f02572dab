#include "fpga/rtl.hpp"

#include <Vbatch.h>
#include <Vgcm128.h>
#include <Viterative.h>
#include <Viterative128.h>
#include <Vlite.h>
#include <Vpipelined.h>
#include <Vpipelined128.h>
#include <Vxts128.h>

#include <stdexcept>

#include "fpga/verilated_rtl.hpp"

namespace aesbench::fpga {

std::unique_ptr<Rtl> verilated_rtl(Design design, const Platform& platform) {
  const bool traced = !platform.trace.empty();
  switch (design) {
    case Design::pipelined:
      return std::make_unique<VerilatedRtl<Vpipelined>>(traced, platform.clock_hz);
    case Design::iterative:
      return std::make_unique<VerilatedRtl<Viterative>>(traced, platform.clock_hz);
    case Design::lite:
      return std::make_unique<VerilatedRtl<Vlite>>(traced, platform.clock_hz);
    case Design::batch:
      return std::make_unique<VerilatedRtl<Vbatch>>(traced, platform.clock_hz);
    case Design::gcm128:
      return std::make_unique<VerilatedRtl<Vgcm128>>(traced, platform.clock_hz);
    case Design::xts128:
      return std::make_unique<VerilatedRtl<Vxts128>>(traced, platform.clock_hz);
    case Design::pipelined128:
      return std::make_unique<VerilatedRtl<Vpipelined128>>(traced, platform.clock_hz);
    case Design::iterative128:
      return std::make_unique<VerilatedRtl<Viterative128>>(traced, platform.clock_hz);
  }
  throw std::logic_error("no such design");
}

std::string verilator_version() {
  const std::string with_date = Verilated::productVersion();
  return with_date.substr(0, with_date.find(' '));
}

}  // namespace aesbench::fpga
