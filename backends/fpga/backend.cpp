#include "fpga/backend.hpp"

#include <fmt/core.h>

#include "fpga/contexts.hpp"
#include "fpga/trace_file.hpp"

namespace aesbench::embedded {
std::string_view fpga_aes_cores();
std::string_view fpga_aes_engine();
std::string_view fpga_aes_lite();
std::string_view fpga_aes_stream();
std::string_view fpga_axi_lite_port();
}  // namespace aesbench::embedded

namespace aesbench::fpga {
namespace {

BackendInfo describe() {
  const Platform zynq;
  return {
      .name = "fpga",
      .summary = "HLS cores behind AXI ports, simulated by Verilator",
      .kernels =
          {
              {.name = "pipelined",
               .summary = "unrolled, a block a cycle, on AXI4-Stream",
               .constant_time = true,
               .batch_bytes = {176, 512}},  // the pipeline's depth, and the queue's
              {.name = "iterative",
               .summary = "small, a round a cycle, on AXI4-Stream",
               .constant_time = true},
              {.name = "lite",
               .summary = "the Zynq report: 1 to 8 cores that the host feeds over AXI4-Lite",
               .modes = {Mode::ecb},
               .key_bits = {128},
               .directions = {Direction::encrypt},
               .constant_time = true,
               .batch_bytes = {max_cores * block_bytes}},
          },
      .settings =
          {
              Setting::number("mhz", zynq.clock_hz / 1e6, 1, 10000,
                              "the clock of core, bus and DMA; it scales time, not cycles"),
              Setting::integer("cores", zynq.cores, 1, max_cores, "cores that lite uses"),
              Setting::integer("read_cycles", zynq.read_cycles, 2, 1000,
                               "cycles for the host to read a register"),
              Setting::integer("write_cycles", zynq.write_cycles, 3, 1000,
                               "cycles for the host to write a register"),
              Setting::integer("dma_bytes", static_cast<std::int64_t>(zynq.dma_bytes), block_bytes,
                               8 << 20, "most bytes in one DMA transfer, whole blocks"),
              Setting::integer("dma_setup_cycles", zynq.dma_setup_cycles, 0, 100'000'000,
                               "cycles to start a transfer and see it end"),
              Setting::integer("dma_latency_cycles", zynq.dma_latency_cycles, 0, 1'000'000,
                               "cycles from memory to the core, plus those back"),
              Setting::number("dma_percent", zynq.dma_percent, 1, 100,
                              "percentage of cycles in which the DMA engine can move a block"),
              Setting::text("trace", "", "a VCD file for the waveform of the last case"),
              Setting::integer("watchdog", zynq.watchdog_cycles, 1, 10'000'000,
                               "cycles without an answer before a core counts as hung"),
          },
      .capabilities = {.device_kind = DeviceKind::fpga}};
}

Platform platform_of(const Settings& settings) {
  const auto count = [&](std::string_view name) {
    return static_cast<unsigned>(settings.integer(name));
  };
  const unsigned dma_bytes = count("dma_bytes");
  if (dma_bytes % block_bytes != 0) {
    throw InputError(fmt::format("fpga.dma_bytes={} is not whole blocks; try {}", dma_bytes,
                                 dma_bytes / block_bytes * block_bytes));
  }
  return {.clock_hz = settings.number("mhz") * 1e6,
          .cores = count("cores"),
          .read_cycles = count("read_cycles"),
          .write_cycles = count("write_cycles"),
          .dma_bytes = dma_bytes,
          .dma_setup_cycles = count("dma_setup_cycles"),
          .dma_latency_cycles = count("dma_latency_cycles"),
          .dma_percent = settings.number("dma_percent"),
          .watchdog_cycles = count("watchdog")};
}

Design design_of(const std::string& kernel) {
  if (kernel == "pipelined") return Design::pipelined;
  if (kernel == "iterative") return Design::iterative;
  if (kernel == "lite") return Design::lite;
  throw InputError(fmt::format("fpga has no kernel '{}'", kernel));
}

std::unique_ptr<CoreContext> open_core(const Request& request, Bytes key) {
  const Platform platform = platform_of(request.settings);
  const Design design = design_of(request.kernel);
  auto rtl = verilated_rtl(design, request.settings.text("trace"), platform.clock_hz);
  if (design == Design::lite) return make_lite_context(std::move(rtl), platform, key);
  return make_stream_context(std::move(rtl), platform, request, key, design == Design::pipelined);
}

class FpgaBackend final : public Backend {
 public:
  FpgaBackend() : Backend(describe()) {}

  Device probe(const std::string& kernel, const Settings& settings) const override {
    const Platform platform = platform_of(settings);
    const unsigned cores = design_of(kernel) == Design::lite ? platform.cores : 1;
    Device device{
        .name = fmt::format("RTL in Verilator, {} core{} at {:g} MHz", cores, cores > 1 ? "s" : "",
                            settings.number("mhz")),
        .timing = Timing::simulated,
        .versions = fmt::format("fpga_model={};verilator={}", model_version, verilator_version())};
    if (cores != platform.cores) device.note = "fpga.cores applies to the lite kernel alone";
    if (const std::string& trace = settings.text("trace"); !trace.empty()) check_trace_file(trace);
    return device;
  }

  std::unique_ptr<Context> open(const Request& request, Bytes key) const override {
    return open_core(request, key);
  }

  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    return make_burst_context(open_core(request, keys[0]), request.cipher, keys);
  }

  std::string dump(const Request& request, DumpFormat format) const override {
    if (format == DumpFormat::binary) {
      throw Unsupported("fpga has Verilog but no bitstream; use --format text");
    }
    const Design design = design_of(request.kernel);
    const bool lite = design == Design::lite;
    const std::string top =
        lite ? fmt::format("aes_lite with CORES={}", platform_of(request.settings).cores)
             : fmt::format("aes_stream with UNROLLED={:d}", design == Design::pipelined);
    return fmt::format(
        "// fpga:{} is the SystemVerilog module {}.\n\n{}\n{}\n{}\n{}", request.kernel, top,
        lite ? embedded::fpga_aes_lite() : embedded::fpga_aes_stream(),
        embedded::fpga_axi_lite_port(), embedded::fpga_aes_engine(), embedded::fpga_aes_cores());
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<FpgaBackend>(); }

}  // namespace aesbench::fpga
