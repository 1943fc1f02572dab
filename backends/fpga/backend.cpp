#include "fpga/backend.hpp"

#include <fmt/format.h>

#include <map>

#include "fpga/bursts/header.hpp"
#include "fpga/contexts.hpp"
#include "fpga/dump.hpp"
#include "fpga/forms.hpp"
#include "fpga/trace_file.hpp"
#include "fpga/user/user_core.hpp"

namespace aesbench::fpga {
namespace {

constexpr const char* users_kernel = "core";

BackendInfo describe() {
  const std::vector modes = {Mode::ecb, Mode::cbc, Mode::ctr, Mode::xts, Mode::gcm};
  const Platform zynq;
  return {
      .name = "fpga",
      .summary = "HLS cores behind AXI ports, simulated by Verilator",
      .kernels =
          {
              {.name = "pipelined",
               .summary = "unrolled, a block a cycle, on AXI4-Stream",
               .modes = modes,
               .constant_time = true,
               // The pipeline's depth, the height of a tile, and the queue's depth.
               .batch_bytes = {176, most_tile_rows * block_bytes, 512},
               .batch_messages = {most_held_tags, cbc_lanes}},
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
              {.name = users_kernel,
               .summary = "your own design, from fpga.core",
               .modes = modes,
               .batch_bytes = {512}},
          },
      .settings =
          {
              Setting::choice("form", form_names(),
                              "the full design, or a smaller one that has been routed"),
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
              Setting::integer("dma_first_descriptor_cycles", zynq.dma_first_descriptor_cycles, 0,
                               1'000'000,
                               "cycles for the DMA engine to fetch a burst's first descriptor"),
              Setting::number("dma_descriptor_cycles", zynq.dma_descriptor_cycles, 0, 1'000'000,
                              "cycles between descriptors, if the DMA engine does nothing else"),
              Setting::number("host_descriptor_cycles", zynq.host_descriptor_cycles, 0, 1'000'000,
                              "cycles for the host to fill a descriptor and take it back"),
              Setting::number("host_call_cycles", zynq.host_call_cycles, 0, 1'000'000,
                              "cycles for the host to enter the driver with a burst"),
              Setting::number("host_copy_mbps", zynq.host_bytes_per_second / 1e6, 1, 1'000'000,
                              "MB/s at which the host copies headers, tags and text"),
              Setting::integer("slots", zynq.slots, 1, zynq.slots,
                               "key slots that a burst may use"),
              Setting::path("core", Setting::File::read,
                            "a Verilog file, folder or .f list: your design, as fpga:core"),
              Setting::text("top", "", "its top module, if it has several"),
              Setting::path("trace", Setting::File::written,
                            "a VCD file for the waveform of the last case"),
              Setting::integer("watchdog", zynq.watchdog_cycles, 1, 10'000'000,
                               "cycles without an answer before a core counts as hung"),
          },
      .capabilities = {.device_kind = DeviceKind::fpga, .overlaps = true},
      .users_code = UsersCode{.settings = {"core", "top"}, .kernel = users_kernel}};
}

Platform platform_of(const Settings& settings) {
  const auto count = [&](std::string_view name) {
    return static_cast<unsigned>(settings.integer(name));
  };
  const unsigned dma_bytes = count("dma_bytes");
  if (dma_bytes % block_bytes != 0) {
    throw InputError(fmt::format("fpga.dma_bytes={} is not a multiple of 16; try {}", dma_bytes,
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
          .dma_first_descriptor_cycles = count("dma_first_descriptor_cycles"),
          .dma_descriptor_cycles = settings.number("dma_descriptor_cycles"),
          .host_descriptor_cycles = settings.number("host_descriptor_cycles"),
          .host_call_cycles = settings.number("host_call_cycles"),
          .host_bytes_per_second = settings.number("host_copy_mbps") * 1e6,
          .slots = count("slots"),
          .watchdog_cycles = count("watchdog"),
          .trace = settings.text("trace")};
}

// Which of `pipelined`'s two modules is the quicker. aes_stream starts sooner, and halves the time
// of a lone CBC stream. But it holds one key, and only such a stream repays loading another.
bool suits_stream_module(const Request& request, std::size_t keys) {
  const std::size_t bytes_that_repay_a_key = 10 * request.cipher.key_bytes();
  if (!request.cipher.streams() || !request.demand.is_lone()) return false;
  return keys == 1 || (request.cipher.is_serial(request.direction) &&
                       request.demand.mean_bytes >= bytes_that_repay_a_key);
}

class FpgaBackend final : public Backend {
 public:
  FpgaBackend() : Backend(describe()) {}

  // The first probe builds the core, since that may take longer than the limit on users' code.
  std::shared_ptr<const Backend> load(const Settings&) const override {
    return std::make_shared<FpgaBackend>();
  }

  Device probe(const std::string& kernel, const Settings& settings) const override {
    const Platform platform = platform_of(settings);
    const unsigned cores = kernel == "lite" ? platform.cores : 1;
    Device device{
        .name = fmt::format("RTL in Verilator, {} core{} at {:g} MHz", cores, cores > 1 ? "s" : "",
                            settings.number("mhz")),
        .timing = Timing::simulated,
        .versions = fmt::format("fpga_model={};verilator={}", model_version, verilator_version())};
    if (cores != platform.cores) device.note = "fpga.cores applies to the lite kernel alone";
    if (!platform.trace.empty()) check_trace_file(platform.trace);
    if (kernel == users_kernel) {
      const UserCore& core = users_core(settings);
      device.versions += ";core_sha256=" + core.digest();
      device.finishes_in_the_call = !core.has_burst_ports();
    } else {
      device.finishes_in_the_call = !has_slots(design_of(kernel, settings, /*wants_slots=*/true));
    }
    return device;
  }

  std::string why_lacking(Cipher cipher, const Settings& settings) const override {
    return why_form_lacks(cipher, settings);
  }

  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    const Platform platform = platform_of(request.settings);
    if (request.kernel == users_kernel) {
      return users_core(request.settings).open_bursts(platform, request, keys);
    }
    const Design design =
        design_of(request.kernel, request.settings, !suits_stream_module(request, keys.size()));
    auto rtl = verilated_rtl(design, platform);
    if (has_slots(design)) {
      const Module module = has_batch_shell(design) ? Module::batch : Module::burst;
      return make_slot_bursts(std::move(rtl), platform, request, keys, module);
    }
    if (design == Design::lite) return make_lite_context(std::move(rtl), platform, request, keys);
    return make_stream_context(std::move(rtl), platform, request, keys,
                               request.kernel == "pipelined");
  }

  std::string dump(const Request& request, DumpFormat format) const override {
    if (format == DumpFormat::binary) {
      throw Unsupported("fpga can dump Verilog, but not a bitstream; use --format text");
    }
    if (request.kernel == users_kernel) {
      throw Unsupported("there is nothing to dump for fpga:core, which runs your own source");
    }
    const Design design = design_of(request.kernel, request.settings, !request.cipher.streams());
    return verilog_of(request.kernel, design, platform_of(request.settings).cores);
  }

 private:
  UserCore& users_core(const Settings& settings) const {
    const std::lock_guard guard(mutex_);
    return cores_.try_emplace(settings.text("trace"), settings).first->second;
  }

  mutable std::mutex mutex_;
  mutable std::map<std::string, UserCore> cores_;  // by trace file, which each build checks
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<FpgaBackend>(); }

}  // namespace aesbench::fpga
