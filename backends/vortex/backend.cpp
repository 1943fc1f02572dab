#include "vortex/backend.hpp"

#include <fmt/format.h>

#include "common/user_program.hpp"
#include "vortex/built_in.hpp"
#include "vortex/bursts/bursts.hpp"
#include "vortex/context.hpp"
#include "vortex/timing/parameters.hpp"

namespace aesbench::vortex {
namespace {

BackendInfo describe() {
  // A block for each thread of a warp, of a core and of the device; four, where ours unroll.
  const std::vector<std::size_t> paper_steps = {64, 256, 4096};
  const std::vector<std::size_t> our_steps = {64, 1024, 4096, 16384};
  const std::vector<Mode> our_modes = {Mode::ecb, Mode::cbc, Mode::ctr, Mode::xts, Mode::gcm};
  // A message for each thread of a warp.
  const std::vector<std::size_t> our_counts = {4};
  return {.name = "vortex",
          .summary = "a simulated Vortex RISC-V GPGPU with the scalar crypto instructions",
          .kernels =
              {
                  {.name = "tuned",
                   .summary = "aes32, unrolled, with memory traffic spread between the rounds",
                   .modes = our_modes,
                   .constant_time = true,
                   .batch_bytes = our_steps,
                   .batch_messages = our_counts},
                  {.name = "native",
                   .summary = "Adams et al.: aes32 in a loop over rounds",
                   .constant_time = true,
                   .batch_bytes = paper_steps},
                  {.name = "software",
                   .summary = "Adams et al.: one table, read by bytes",
                   .batch_bytes = paper_steps},
                  {.name = "ttable",
                   .summary = "word-wide tables in plain RV32IM, scheduled like tuned",
                   .modes = our_modes,
                   .batch_bytes = our_steps,
                   .batch_messages = our_counts},
              },
          .settings = declared_settings(),
          .capabilities = {.device_kind = DeviceKind::gpu}};
}

// With more cores, or slower memory, the burst kernel waits for DRAM sooner than the other does.
bool is_like_the_papers(const Config& config) {
  const Config paper;
  return config.cores <= paper.cores && config.warps == paper.warps &&
         config.threads == paper.threads && config.dcache_bytes >= paper.dcache_bytes &&
         config.icache_bytes >= paper.icache_bytes && config.dram_latency <= paper.dram_latency;
}

// A lone message is quicker on the program that is made for it, which starts sooner and puts four
// threads on a CBC stream. The exception is a long one in CTR or CBC decryption on `tuned`, where
// the burst kernel's loop is the shorter. The figures are from the model.
bool prefers_burst_kernel(const Request& request) {
  if (!request.demand.is_lone()) return true;
  const Mode mode = request.cipher.mode;
  const bool has_shorter_loop =
      mode == Mode::ctr || (mode == Mode::cbc && request.direction == Direction::decrypt);
  const Platform platform = platform_of(request.settings);
  const Config& config = platform.config;
  if (!is_like_the_papers(config)) return false;
  if (request.kernel != "tuned" || !has_shorter_loop) return false;

  constexpr double cycles_to_start = 3000;
  const double cycles_saved_on_a_block = mode == Mode::ctr ? 48 : 95;
  const double threads = config.cores * config.warps * config.threads;
  const auto launch_bytes =
      static_cast<double>(std::min(request.demand.mean_bytes, platform.launch_bytes));
  const double planning_cycles = threads * platform.task_seconds * platform.clock_hz;
  return launch_bytes / block_bytes / threads * cycles_saved_on_a_block >
         cycles_to_start + planning_cycles;
}

class VortexBackend final : public Backend {
 public:
  explicit VortexBackend(common::UserProgram<Program> users = {})
      : Backend(users.added_to(describe())), users_(std::move(users)) {}

  std::shared_ptr<const Backend> load(const Settings& settings) const override {
    return std::make_shared<VortexBackend>(
        common::UserProgram<Program>::read("vortex", settings, max_program_bytes, parse_program));
  }

  Device probe(const std::string&, const Settings& settings) const override {
    const Platform platform = platform_of(settings);
    const Config& config = platform.config;
    Device device{.name = fmt::format("Vortex model, {} x {} x {} at {:g} MHz", config.cores,
                                      config.warps, config.threads, settings.number("mhz")),
                  .timing = Timing::simulated,
                  .versions = fmt::format("vortex_model={}", model_version)};
    if (users_.program) {
      device.kernel = "program";
      device.versions += ";" + users_.digest_pair;
    } else {
      device.versions += ";riscv_gcc=" VORTEX_COMPILER_VERSION;
    }
    if (platform.hash_by_table) device.note = "with vortex.ghash=table, GCM is not constant time";
    return device;
  }

  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    const bool has_bursts = !users_.program && has_burst_kernel(request.kernel);
    if (request.cipher.streams() && (!has_bursts || !prefers_burst_kernel(request))) {
      return make_message_context(platform_of(request.settings), program_of(request), request,
                                  keys);
    }
    return make_burst_context(platform_of(request.settings), burst_kernel_of(request), request,
                              keys);
  }

  std::string dump(const Request& request, DumpFormat format) const override {
    const auto program =
        request.cipher.streams() ? program_of(request) : burst_kernel_of(request).program;
    if (format == DumpFormat::binary) return program->file;
    return listing(*program, [&](std::string_view function) {
      return !users_.program && serves_another_case(function, request);
    });
  }

 private:
  static BurstKernel burst_kernel_of(const Request& request) {
    return built_in_burst_kernel(request.kernel, platform_of(request.settings).config.isa);
  }

  std::shared_ptr<const Program> program_of(const Request& request) const {
    if (users_.program) return users_.program;
    return built_in_program(request.kernel, platform_of(request.settings).config.isa);
  }

  common::UserProgram<Program> users_;
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<VortexBackend>(); }

}  // namespace aesbench::vortex
