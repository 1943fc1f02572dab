#include "fpga/rtl.hpp"

#include <Vburst.h>
#include <Viterative.h>
#include <Vlite.h>
#include <Vpipelined.h>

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
    case Design::burst:
      return std::make_unique<VerilatedRtl<Vburst>>(traced, platform.clock_hz);
  }
  throw std::logic_error("no such design");
}

std::string verilator_version() {
  const std::string with_date = Verilated::productVersion();
  return with_date.substr(0, with_date.find(' '));
}

}  // namespace aesbench::fpga
