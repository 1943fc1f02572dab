#include "fpga/dump.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>
#include <vector>

#include "embedded/aesbench_fpga.hpp"

namespace aesbench::fpga {

namespace {

std::string_view top_of(Design design) {
  switch (design) {
    case Design::pipelined:
      return "aes_stream with UNROLLED=1";
    case Design::pipelined128:
      return "aes_stream with UNROLLED=1, FULL=0";
    case Design::iterative:
      return "aes_stream with UNROLLED=0";
    case Design::iterative128:
      return "aes_stream with UNROLLED=0, FULL=0";
    case Design::lite:
      return "aes_lite";
    case Design::batch:
      return "aes_batch";
    case Design::gcm128:
      return "aes_batch with BASIC=0, LONG_KEYS=0, XTS=0, INVERSE=0";
    case Design::xts128:
      return "aes_burst with BASIC=0, LONG_KEYS=0, GCM=0";
  }
  throw std::logic_error("no such design");
}

}  // namespace

std::string verilog_of(const std::string& kernel, Design design, unsigned lite_cores) {
  using namespace embedded;
  std::string top(top_of(design));
  std::vector<std::string_view> files;
  if (has_slots(design)) {
    files = {fpga_aes_steps(),     fpga_aes_burst(),  fpga_aes_parser(),   fpga_aes_queue(),
             fpga_aes_key_slots(), fpga_aes_tweaks(), fpga_aes_chaining(), fpga_aes_sealing()};
  } else if (design == Design::lite) {
    top += fmt::format(" with CORES={}", lite_cores);
    files = {fpga_aes_lite(), fpga_axi_lite_port(), fpga_aes_engine()};
  } else {
    files = {fpga_aes_stream(), fpga_axi_lite_port(), fpga_aes_engine()};
  }
  if (has_batch_shell(design)) {
    files.insert(files.end(), {fpga_aes_batch(), fpga_aes_batch_commands(),
                               fpga_aes_batch_results(), fpga_aes_transposer()});
  }
  files.push_back(fpga_aes_cores());
  return fmt::format("// fpga:{} is the SystemVerilog module {}.\n\n{}", kernel, top,
                     fmt::join(files, "\n"));
}

}  // namespace aesbench::fpga
