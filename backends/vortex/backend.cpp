#include "vortex/backend.hpp"

#include <fmt/core.h>

#include <bit>

#include "common/chain.hpp"
#include "common/user_programs.hpp"
#include "vortex/context.hpp"
#include "vortex/embedded.hpp"
#include "vortex/timing/parameters.hpp"

namespace aesbench::vortex {
namespace {

BackendInfo describe() {
  const Config paper;
  // A block for each thread of a warp, of a core and of the device; four, where ours unroll.
  const std::vector<std::size_t> paper_steps = {64, 256, 4096};
  const std::vector<std::size_t> our_steps = {64, 1024, 4096, 16384};
  return {.name = "vortex",
          .summary = "a simulated Vortex RISC-V GPGPU with the scalar crypto instructions",
          .kernels =
              {
                  {.name = "tuned",
                   .summary = "aes32, unrolled, with memory traffic spread between the rounds",
                   .constant_time = true,
                   .batch_bytes = our_steps},
                  {.name = "native",
                   .summary = "Adams et al.: aes32 in a loop over rounds",
                   .constant_time = true,
                   .batch_bytes = paper_steps},
                  {.name = "software",
                   .summary = "Adams et al.: one table, read by bytes",
                   .batch_bytes = paper_steps},
                  {.name = "ttable",
                   .summary = "word-wide tables in plain RV32IM, scheduled like tuned",
                   .batch_bytes = our_steps},
              },
          .settings =
              {
                  Setting::integer("cores", paper.cores, 1, max_cores, "cores in the device"),
                  Setting::integer("warps", paper.warps, 1, max_warps, "warps in a core"),
                  Setting::integer("threads", paper.threads, 1, max_threads, "threads in a warp"),
                  Setting::number("mhz", 177, 1, 10000, "core clock; it scales time, not cycles"),
                  Setting::integer("icache", paper.icache_bytes, 256, 1 << 20,
                                   "bytes of instruction cache in a core, a power of two"),
                  Setting::integer("dcache", paper.dcache_bytes, 256, 1 << 20,
                                   "bytes of data cache in a core, a power of two"),
                  Setting::integer("dram_latency", paper.dram_latency, 1, 1000,
                                   "cycles for a DRAM read"),
                  Setting::choice("key_expansion", {"plain", "hybrid"},
                                  "in the paper's kernels; hybrid rotates with rori"),
                  Setting::integer("launch_bytes", 2 << 20, 4096, 32 << 20,
                                   "most bytes in one launch, whole blocks"),
                  Setting::number("launch_us", 10, 0, 1e6,
                                  "microseconds to start a kernel and see it end"),
                  Setting::number("link_mbps", 6000, 1, 1e6, "MB/s between host and device memory"),
                  Setting::text("program", "", "an ELF file to run in place of the kernel"),
                  Setting::integer("watchdog", paper.watchdog, 1000, 1'000'000'000,
                                   "instructions that a warp may run without new output"),
              },
          .capabilities = {.device_kind = DeviceKind::gpu}};
}

Platform platform_of(const Settings& settings) {
  const auto count = [&](std::string_view name) {
    return static_cast<unsigned>(settings.integer(name));
  };
  for (const char* cache : {"icache", "dcache"}) {
    if (std::has_single_bit(count(cache))) continue;
    throw InputError(fmt::format("vortex.{}={} is not a power of two; try {} or {}", cache,
                                 count(cache), std::bit_floor(count(cache)),
                                 std::bit_ceil(count(cache))));
  }
  const unsigned launch_bytes = count("launch_bytes");
  if (launch_bytes % block_bytes != 0) {
    throw InputError(fmt::format("vortex.launch_bytes={} is not whole blocks; try {}", launch_bytes,
                                 launch_bytes / block_bytes * block_bytes));
  }
  return {.config = {.cores = count("cores"),
                     .warps = count("warps"),
                     .threads = count("threads"),
                     .icache_bytes = count("icache"),
                     .dcache_bytes = count("dcache"),
                     .dram_latency = count("dram_latency"),
                     .watchdog = count("watchdog")},
          .clock_hz = settings.number("mhz") * 1e6,
          .launch_bytes = launch_bytes,
          .launch_seconds = settings.number("launch_us") * 1e-6,
          .link_bytes_per_second = settings.number("link_mbps") * 1e6,
          .hybrid_key_expansion = settings.text("key_expansion") == "hybrid"};
}

template <std::string_view (*File)()>
std::shared_ptr<const Program> built_in() {
  static const auto program = std::make_shared<const Program>(parse_program(File()));
  return program;
}

std::shared_ptr<const Program> built_in_program(const std::string& kernel) {
  if (kernel == "tuned") return built_in<embedded::vortex_tuned>();
  if (kernel == "native") return built_in<embedded::vortex_native>();
  if (kernel == "software") return built_in<embedded::vortex_software>();
  if (kernel == "ttable") return built_in<embedded::vortex_ttable>();
  throw InputError(fmt::format("vortex has no kernel '{}'", kernel));
}

// Our kernels name their functions as ecb_encrypt_128, or ecb_encrypt_any for all key sizes.
bool serves_another_case(std::string_view function, const Request& request) {
  if (!function.starts_with("ecb_") && !function.starts_with("cbc_") &&
      !function.starts_with("ctr_"))
    return false;
  const bool inverse = common::uses_inverse_cipher(request.cipher.mode, request.direction);
  const std::string stem = to_string(request.cipher.mode) + (inverse ? "_decrypt_" : "_encrypt_");
  return function != stem + "any" && function != stem + std::to_string(request.cipher.key_bits);
}

class VortexBackend final : public Backend {
 public:
  VortexBackend() : Backend(describe()) {}

  Device probe(const std::string& kernel, const Settings& settings) const override {
    const Platform platform = platform_of(settings);
    const Config& config = platform.config;
    Device device{.name = fmt::format("Vortex model, {} x {} x {} at {:g} MHz", config.cores,
                                      config.warps, config.threads, settings.number("mhz")),
                  .timing = Timing::simulated,
                  .versions = fmt::format("vortex_model={}", model_version)};
    if (const auto own = programs_.read_anew(kernel, settings)) {
      device.kernel = "program";
      device.versions += ";" + own->digest_pair;
    } else {
      device.versions += ";riscv_gcc=" VORTEX_COMPILER_VERSION;
    }
    return device;
  }

  std::unique_ptr<Context> open(const Request& request, Bytes key) const override {
    return make_context(platform_of(request.settings), program_of(request), request, key);
  }

  std::string dump(const Request& request, DumpFormat format) const override {
    const auto program = program_of(request);
    if (format == DumpFormat::binary) return program->file;
    const bool ours = request.settings.text("program").empty();
    return listing(*program, [&](std::string_view function) {
      return ours && serves_another_case(function, request);
    });
  }

 private:
  std::shared_ptr<const Program> program_of(const Request& request) const {
    const auto own = programs_.as_probed(request.kernel, request.settings);
    return own ? std::shared_ptr<const Program>(own, &own->program)
               : built_in_program(request.kernel);
  }

  mutable common::UserPrograms<Program> programs_{"vortex", max_program_bytes, parse_program};
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<VortexBackend>(); }

}  // namespace aesbench::vortex
