#include "fpga/contexts.hpp"
#include "fpga/key_copies.hpp"

namespace aesbench::fpga {
namespace {

class OneKeyBursts final : public BurstContext {
 public:
  OneKeyBursts(std::unique_ptr<CoreContext> core, Cipher cipher, std::span<const Bytes> keys)
      : core_(std::move(core)), cipher_(cipher), keys_(keys) {}

  bool process(const Burst& burst) override {
    profile(burst);
    return true;  // these ports have no GCM
  }

  Cost profile(const Burst& burst) override {
    // A burst does not count on what the last one left in the core, unless there is only one key.
    std::optional<std::uint32_t> loaded_key;
    if (keys_.size() == 1) loaded_key = 0;
    CostSum costs;
    for (const auto& [message, key] : burst.messages) {
      if (key != loaded_key) costs.add(core_->change_key(keys_[key]));
      loaded_key = key;
      profile_message(*core_, cipher_, message, costs);
    }
    return costs.total();
  }

  std::optional<Budget> budget() const override { return core_->budget(); }

 private:
  std::unique_ptr<CoreContext> core_;
  Cipher cipher_;
  KeyCopies keys_;
};

}  // namespace

Cost CoreContext::cost_of_key_change(const Platform& platform, std::uint64_t cycles) {
  const double seconds = platform.seconds(static_cast<double>(cycles));
  return {.kernel_seconds = seconds,
          .cycles = cycles,
          .clock_hz = platform.clock_hz,
          .counters = {{"key_changes", 1}, {"launch_seconds", seconds}},
          .seconds = seconds,
          .cpu_seconds = seconds,
          .setup_seconds = seconds};  // of the first key, which cost the same
}

std::unique_ptr<BurstContext> make_one_key_bursts(std::unique_ptr<CoreContext> core, Cipher cipher,
                                                  std::span<const Bytes> keys) {
  return std::make_unique<OneKeyBursts>(std::move(core), cipher, keys);
}

}  // namespace aesbench::fpga
