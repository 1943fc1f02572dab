#include "vortex/backend.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <random>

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
          .capabilities = {.device_kind = DeviceKind::gpu, .overlaps = true}};
}

// On the model, for one message of random bytes.
double seconds_of_trial(BurstContext& context, Cipher cipher, std::size_t bytes) {
  std::vector<std::uint8_t> text(bytes);
  std::ranges::generate(text, std::minstd_rand());
  const Block iv{};
  Cost cost;
  run_alone(context, {Bytes(iv).first(cipher.iv_bytes()), {}, text.data(), text.data(), bytes, {}},
            &cost);
  return *cost.seconds;
}

class VortexBackend final : public Backend {
 public:
  explicit VortexBackend(common::UserProgram<Program> users = {})
      : Backend(users.added_to(describe())), users_(std::move(users)) {}

  std::shared_ptr<const Backend> load(const Settings& settings) const override {
    return std::make_shared<VortexBackend>(
        common::UserProgram<Program>::read("vortex", settings, max_program_bytes, parse_program));
  }

  Device probe(const std::string& kernel, const Settings& settings) const override {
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
    device.finishes_in_the_call = !takes_bursts(kernel);
    return device;
  }

  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    return prefers_burst_kernel(request) ? open_burst_kernel(request, keys)
                                         : open_program(request, keys);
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
  bool takes_bursts(const std::string& kernel) const {
    return !users_.program && has_burst_kernel(kernel);
  }

  std::unique_ptr<BurstContext> open_program(const Request& request,
                                             std::span<const Bytes> keys) const {
    return make_message_context(platform_of(request.settings), program_of(request), request, keys);
  }

  static std::unique_ptr<BurstContext> open_burst_kernel(const Request& request,
                                                         std::span<const Bytes> keys) {
    return make_burst_context(platform_of(request.settings), burst_kernel_of(request), request,
                              keys);
  }

  // The program for one message starts sooner, and puts four threads on a CBC stream. On a long
  // message either may win by some percent, depending on the machine, so each runs one launch of
  // it.
  bool prefers_burst_kernel(const Request& request) const {
    if (!request.cipher.streams()) return true;
    if (!takes_bursts(request.kernel)) return false;
    if (!request.demand.is_lone()) return true;

    constexpr std::size_t few_blocks = 16;  // for each thread
    const Platform platform = platform_of(request.settings);
    const std::size_t threads = platform.config.threads_in_device();
    const std::size_t blocks =
        std::min(request.demand.mean_bytes, platform.launch_bytes) / block_bytes;
    if (request.cipher.is_serial(request.direction) || blocks <= few_blocks * threads) return false;

    const std::lock_guard guard(mutex_);
    const Trial trial{request.kernel, to_string(request.cipher), request.direction, blocks,
                      request.settings.given()};
    if (!burst_kernel_wins_.contains(trial))
      burst_kernel_wins_[trial] = burst_kernel_wins(request, blocks * block_bytes);
    return burst_kernel_wins_[trial];
  }

  bool burst_kernel_wins(const Request& request, std::size_t bytes) const {
    constexpr double tie = 0.005;
    const std::vector<std::uint8_t> zeros(request.cipher.key_bytes());
    const Bytes keys[] = {zeros};
    return (1 + tie) * seconds_of_trial(*open_burst_kernel(request, keys), request.cipher, bytes) <
           seconds_of_trial(*open_program(request, keys), request.cipher, bytes);
  }

  static BurstKernel burst_kernel_of(const Request& request) {
    return built_in_burst_kernel(request.kernel, platform_of(request.settings).config.isa);
  }

  std::shared_ptr<const Program> program_of(const Request& request) const {
    if (users_.program) return users_.program;
    return built_in_program(request.kernel, platform_of(request.settings).config.isa);
  }

  using Trial = std::tuple<std::string, std::string, Direction, std::size_t,
                           std::map<std::string, std::string, std::less<>>>;

  common::UserProgram<Program> users_;
  mutable std::mutex mutex_;
  mutable std::map<Trial, bool> burst_kernel_wins_;
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<VortexBackend>(); }

}  // namespace aesbench::vortex
