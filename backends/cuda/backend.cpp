#include <fmt/format.h>

#include "common/segmented_bursts.hpp"
#include "common/user_input.hpp"
#include "cuda/context.hpp"
#include "cuda/launch_plan.hpp"
#include "cuda/nvml.hpp"
#include "embedded/aesbench_cuda.hpp"

namespace aesbench::cuda {
namespace {

BackendInfo describe() {
  using enum Mode;
  BackendInfo info = {
      "cuda",
      "NVIDIA GPUs, from Turing on",
      {{.name = "ttable",
        .summary = "conflict-free tables in shared memory",
        .modes = {ecb, cbc, ctr, xts, gcm},
        .batch_bytes = {128, 512, 4096, 16384, 65536},
        .batch_messages = {8, 128}},
       {.name = "bitsliced",
        .summary = "32 blocks a thread, in registers",
        .modes = {ecb, ctr},
        .constant_time = true,
        .batch_bytes = {512, 16384, 65536}},
       {.name = "constant",
        .summary = "Wang and Chu's tables in constant memory",
        .modes = {ecb},
        .batch_bytes = {512, 4096}}},
      {Setting::text("device", "0", "a card's number, or `host` to run the kernels on the CPU"),
       Setting::integer("streams", 4, 1, 32,
                        "how many CUDA streams overlap the copies and kernels"),
       Setting::choice("memory", {"pinned", "pageable"},
                       "the kind of host memory that holds a sweep's messages"),
       Setting::choice(
           "wait", {"spin", "block"},
           "how the host waits for the card; spin has less latency, and block frees the CPU"),
       Setting::integer("chunk", 4 << 20, 16, 1 << 30, "the most bytes in one copy and launch"),
       Setting::choice(
           "tables", {"auto", "2", "4"},
           "how many look-up tables `ttable` uses; auto takes 4 if they fit in shared memory"),
       Setting::choice(
           "ghash", {"auto", "clmad", "integer"},
           "the multiplication in GCM's hash; auto takes clmad if the card and this build have it"),
       common::lanes_setting()}};
  info.capabilities.device_kind = DeviceKind::gpu;
  info.capabilities.overlaps = true;
  info.can_be_deployed = false;
  return info;
}

std::shared_ptr<const Runtime> runtime_for(const Settings& settings) {
  const auto card = common::device_number("cuda", settings, "host");
  return card ? open_card(*card) : open_host();
}

class CudaBackend final : public Backend {
 public:
  CudaBackend() : Backend(describe()) {}

  Device probe(const std::string& kernel, const Settings& settings) const override {
    const Properties properties = runtime_for(settings)->properties();
    Device device = properties.device;
    device.finishes_in_the_call = kernel != "ttable";
    if (kernel == "ttable") {
      const bool clmad = choose_multiplier(settings, properties) == Multiplier::clmad;
      device.versions += fmt::format("{}ghash={}", device.versions.empty() ? "" : ";",
                                     clmad ? "clmad" : "integer");
    }
    if (device.timing == Timing::measured && settings.text("wait") == "spin") {
      device.note =
          "cpu_seconds includes the time spent polling the card, which cuda.wait=block avoids";
    }
    return device;
  }

  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    if (request.kernel != "ttable" || (request.cipher.streams() && request.demand.is_lone())) {
      return open_message_context(runtime_for(request.settings), request, keys);
    }
    return open_burst_context(runtime_for(request.settings), request, keys);
  }

  std::unique_ptr<EnergyMeter> energy_meter(const Settings& settings) const override {
    const std::string address = runtime_for(settings)->properties().pci_address;
    return address.empty() ? nullptr : nvml_meter(address);
  }

  std::string dump(const Request& request, DumpFormat format) const override {
    if (format == DumpFormat::binary)
      throw Unsupported(
          "dump cannot show CUDA machine code; run cuobjdump on this program instead");
    using namespace embedded;
    if (request.kernel == "constant") return std::string(cuda_constant());
    if (request.kernel == "bitsliced") return std::string(cuda_bitsliced());
    if (request.cipher.mode == Mode::xts)
      return fmt::format("{}\n{}\n{}", cuda_ttable(), cuda_team(), cuda_xts());
    if (request.cipher.mode == Mode::gcm)
      return fmt::format("{}\n{}\n{}\n{}", cuda_ttable(), cuda_team(), cuda_ghash(), cuda_gcm());
    return std::string(cuda_ttable());
  }

  std::vector<std::string> devices() const override {
    auto lines = list_cards();
    lines.emplace_back("host: the kernels on the CPU, emulated");
    return lines;
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<CudaBackend>(); }

}  // namespace aesbench::cuda
