#include <fmt/format.h>

#include "common/cpu_backend.hpp"
#include "dpdk/algorithm.hpp"
#include "dpdk/context.hpp"
#include "dpdk/operation.hpp"

namespace aesbench::dpdk {
namespace {

BackendInfo describe_backend() {
  return {
      .name = "dpdk",
      .summary = "DPDK's crypto devices: engines, and software drivers",
      .kernels = {{.name = "cryptodev",
                   .summary = "bursts through a queue pair, in DPDK's memory",
                   .modes = known_modes(),
                   .batch_bytes = {most_operation_bytes},
                   .batch_messages = {32, 256}}},
      .settings = declared_settings(),
      // crypto_openssl does.
      .wraps_reference = true,
      .capabilities = {.threads = true, .cheap_calls = true, .overlaps = true, .can_hang = true}};
}

// DPDK calls itself "DPDK 22.11.1".
std::string dpdks_version() {
  const std::string words = rte().version();
  return words.substr(words.rfind(' ') + 1);
}

class DpdkBackend final : public Backend {
 public:
  DpdkBackend() : Backend(describe_backend()) {}

  Device probe(const std::string&, const Settings& settings) const override {
    const Choice choice = choice_in(settings);
    const CryptoDevice& device = CryptoDevice::of(choice);
    const std::string driver = choice.is_pci() ? device.info().driver_name : choice.name;
    Device found{.name = choice.is_pci() ? driver + " at " + choice.name : driver,
                 .versions = fmt::format("dpdk={};driver={}", dpdks_version(), driver),
                 .kind = DeviceKind::engine};
    if (choice.is_software()) {
      found.name = cpu_name();
      found.kind = DeviceKind::cpu;
    }
    return found;
  }

  std::string why_lacking(Cipher cipher, const Settings& settings) const override {
    return why_device_lacks(CryptoDevice::of(choice_in(settings)), cipher);
  }

  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    return open_context(CryptoDevice::of(choice_in(request.settings)), request, keys);
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<DpdkBackend>(); }

}  // namespace aesbench::dpdk
