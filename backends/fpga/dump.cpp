#include "fpga/dump.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "embedded/aesbench_fpga.hpp"

namespace aesbench::fpga {

std::string verilog_of(const std::string& kernel, Design design, unsigned lite_cores) {
  using namespace embedded;
  std::string top;
  std::vector<std::string_view> files;
  if (design == Design::burst) {
    top = "aes_burst";
    files = {fpga_aes_steps(),     fpga_aes_burst(),  fpga_aes_parser(),   fpga_aes_queue(),
             fpga_aes_key_slots(), fpga_aes_tweaks(), fpga_aes_chaining(), fpga_aes_sealing()};
  } else if (design == Design::lite) {
    top = fmt::format("aes_lite with CORES={}", lite_cores);
    files = {fpga_aes_lite(), fpga_axi_lite_port(), fpga_aes_engine()};
  } else {
    top = fmt::format("aes_stream with UNROLLED={:d}", design == Design::pipelined);
    files = {fpga_aes_stream(), fpga_axi_lite_port(), fpga_aes_engine()};
  }
  files.push_back(fpga_aes_cores());
  return fmt::format("// fpga:{} is the SystemVerilog module {}.\n\n{}", kernel, top,
                     fmt::join(files, "\n"));
}

}  // namespace aesbench::fpga
