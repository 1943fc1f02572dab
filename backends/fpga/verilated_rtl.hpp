// Wires a class that Verilator made to whichever of our ports it has. A user's core is compiled
// with this file too.
#pragma once

#include <verilated_vcd_c.h>

#include <cmath>
#include <cstring>
#include <memory>
#include <string>

#include "fpga/ports.hpp"

namespace aesbench::fpga {

inline constexpr std::uint64_t traced_cycles = 20'000;

// Verilator would empty a file at once, and abort on a full disk.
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
  double half_period_ps = 0;
  std::uint64_t edges = 0;
  std::uint64_t given_edges = 0;
  VcdText file = {};
  VerilatedVcdC writer{&file};
};

template <typename Top>
class VerilatedRtl final : public Rtl {
 public:
  VerilatedRtl(bool traced, double clock_hz) {
    // By default each context starts a thread for every CPU.
    context_.threads(1);
    context_.traceEverOn(traced);
    top_ = std::make_unique<Top>(&context_);
    if (!traced) return;
    trace_.reset(new Trace{0.5e12 / clock_hz});
    top_->trace(&trace_->writer, 1);
    trace_->writer.open("waveform");
  }

  ~VerilatedRtl() override {
    claim_thread();
    trace_.reset();
    top_.reset();
  }

  Outputs clock(const Inputs& inputs) override {
    claim_thread();
    Top& top = *top_;
    top.aresetn = !inputs.reset;
    if constexpr (has_registers) drive_registers(top, inputs);
    if constexpr (has_streams) drive_streams(top, inputs);
    set_clock(false);
    Outputs outputs;
    if constexpr (has_registers) sample_registers(top, outputs);
    if constexpr (has_streams) sample_streams(top, outputs);
    if constexpr (can_refuse) outputs.refused = top.refused != 0;
    set_clock(true);
    return outputs;
  }

  std::string_view new_waveform() override {
    if (!trace_ || trace_->given_edges == trace_->edges) return {};
    trace_->writer.flush();
    trace_->given_edges = trace_->edges;
    return trace_->file.text;
  }

 private:
  static constexpr bool has_registers = requires(Top top) { top.s_axi_awvalid; };
  static constexpr bool has_streams = requires(Top top) { top.s_axis_tvalid; };
  static constexpr bool can_refuse = requires(Top top) { top.refused; };

  // Verilator finds the context through the thread, for $time and $random too. The thread may be
  // new to us, or still point at a design that is gone.
  void claim_thread() {
    if (Verilated::threadContextp() != &context_) Verilated::threadContextp(&context_);
  }

  static void drive_registers(Top& top, const Inputs& inputs) {
    top.s_axi_awaddr = top.s_axi_araddr = inputs.address;
    top.s_axi_awvalid = inputs.awvalid;
    top.s_axi_wvalid = inputs.wvalid;
    top.s_axi_wdata = inputs.wdata;
    top.s_axi_wstrb = 0xf;
    top.s_axi_arvalid = inputs.arvalid;
    top.s_axi_bready = top.s_axi_rready = 1;
  }

  static void drive_streams(Top& top, const Inputs& inputs) {
    top.s_axis_tvalid = inputs.beat.valid;
    top.s_axis_tlast = inputs.beat.last;
    top.s_axis_tkeep = inputs.beat.keep;
    std::memcpy(top.s_axis_tdata.data(), inputs.beat.data.data(), inputs.beat.data.size());
    top.m_axis_tready = inputs.tready;
  }

  static void sample_registers(const Top& top, Outputs& outputs) {
    outputs.awready = top.s_axi_awready != 0;
    outputs.wready = top.s_axi_wready != 0;
    outputs.bvalid = top.s_axi_bvalid != 0;
    outputs.bresp = top.s_axi_bresp;
    outputs.arready = top.s_axi_arready != 0;
    outputs.rvalid = top.s_axi_rvalid != 0;
    outputs.rdata = top.s_axi_rdata;
  }

  static void sample_streams(const Top& top, Outputs& outputs) {
    outputs.tready = top.s_axis_tready != 0;
    outputs.beat = {top.m_axis_tvalid != 0, top.m_axis_tlast != 0, top.m_axis_tkeep};
    std::memcpy(outputs.beat.data.data(), top.m_axis_tdata.data(), outputs.beat.data.size());
  }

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

}  // namespace aesbench::fpga
