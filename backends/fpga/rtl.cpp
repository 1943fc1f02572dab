#include "fpga/rtl.hpp"

#include <Viterative.h>
#include <Vlite.h>
#include <Vpipelined.h>
#include <verilated_vcd_c.h>

#include <cmath>
#include <cstring>

#include "fpga/trace_file.hpp"

namespace aesbench::fpga {
namespace {

// Verilator would empty the file at once, and abort on a full disk.
class VcdText final : public VerilatedVcdFile {
 public:
  bool open(const std::string&) override { return true; }
  void close() override {}
  ssize_t write(const char* bytes, ssize_t count) override {
    text.append(bytes, count);
    return count;
  }

  std::string text;
};

struct Trace {
  std::string path;
  double half_period_ps = 0;
  std::uint64_t edges = 0;
  std::uint64_t saved_edges = 0;
  VcdText file = {};
  VerilatedVcdC writer{&file};
};

template <typename Top>
class VerilatedRtl final : public Rtl {
 public:
  VerilatedRtl(const std::string& trace, double clock_hz) {
    // By default each context starts a thread for every CPU.
    context_.threads(1);
    context_.traceEverOn(!trace.empty());
    top_ = std::make_unique<Top>(&context_);
    top_->s_axi_wstrb = 0xf;
    top_->s_axi_bready = top_->s_axi_rready = 1;
    if constexpr (streams) top_->m_axis_tready = 1;
    if (trace.empty()) return;
    trace_.reset(new Trace{trace, 0.5e12 / clock_hz});
    top_->trace(&trace_->writer, 1);
    trace_->writer.open(trace.c_str());
  }

  // Verilator finds the context through the thread, and ours may have changed.
  ~VerilatedRtl() override {
    Verilated::threadContextp(&context_);
    trace_.reset();
    top_.reset();
  }

  Outputs clock(const Inputs& inputs) override {
    Top& top = *top_;
    top.aresetn = !inputs.reset;
    top.s_axi_awaddr = top.s_axi_araddr = inputs.address;
    top.s_axi_awvalid = inputs.awvalid;
    top.s_axi_wvalid = inputs.wvalid;
    top.s_axi_wdata = inputs.wdata;
    top.s_axi_arvalid = inputs.arvalid;
    if constexpr (streams) {
      top.s_axis_tvalid = inputs.beat.valid;
      top.s_axis_tlast = inputs.beat.last;
      top.s_axis_tkeep = inputs.beat.keep;
      std::memcpy(top.s_axis_tdata.data(), inputs.beat.data.data(), block_bytes);
    }
    set_clock(false);
    Outputs outputs{.awready = top.s_axi_awready != 0,
                    .wready = top.s_axi_wready != 0,
                    .bvalid = top.s_axi_bvalid != 0,
                    .arready = top.s_axi_arready != 0,
                    .rvalid = top.s_axi_rvalid != 0,
                    .bresp = top.s_axi_bresp,
                    .rdata = top.s_axi_rdata};
    if constexpr (streams) {
      outputs.tready = top.s_axis_tready != 0;
      outputs.beat = {top.m_axis_tvalid != 0, top.m_axis_tlast != 0, top.m_axis_tkeep};
      std::memcpy(outputs.beat.data.data(), top.m_axis_tdata.data(), block_bytes);
    }
    set_clock(true);
    return outputs;
  }

  void save_trace() override {
    if (!trace_ || trace_->saved_edges == trace_->edges) return;
    trace_->writer.flush();
    replace_trace_file(trace_->path, trace_->file.text);
    trace_->saved_edges = trace_->edges;
  }

 private:
  static constexpr bool streams = requires(Top top) { top.s_axis_tvalid; };

  void set_clock(bool level) {
    top_->aclk = level;
    top_->eval();
    if (!trace_ || trace_->edges == 2 * traced_cycles) return;
    const double picoseconds = static_cast<double>(trace_->edges++) * trace_->half_period_ps;
    trace_->writer.dump(static_cast<std::uint64_t>(std::llround(picoseconds)));
  }

  VerilatedContext context_;
  std::unique_ptr<Top> top_;
  std::unique_ptr<Trace> trace_;
};

}  // namespace

std::unique_ptr<Rtl> verilated_rtl(Design design, const std::string& trace, double clock_hz) {
  if (design == Design::lite) return std::make_unique<VerilatedRtl<Vlite>>(trace, clock_hz);
  if (design == Design::iterative) {
    return std::make_unique<VerilatedRtl<Viterative>>(trace, clock_hz);
  }
  return std::make_unique<VerilatedRtl<Vpipelined>>(trace, clock_hz);
}

std::string verilator_version() {
  const std::string with_date = Verilated::productVersion();
  return with_date.substr(0, with_date.find(' '));
}

}  // namespace aesbench::fpga
