#include "fpga/one_key_core.hpp"

namespace aesbench::fpga {

// A burst does not count on what the last one left in the core, unless there is only one key.
void OneKeyCore::begin_burst() {
  if (keys_.size() > 1) loaded_key_.reset();
}

void OneKeyCore::run_message(const KeyedMessage& keyed, Chain& chain, CostSum* costs) {
  const auto charge = [&](Cost cost) {
    cost.setup_seconds = setup_seconds_;
    if (costs != nullptr) costs->add(cost);
  };
  if (keyed.key != loaded_key_) charge(change_key(keyed.key));
  charge(transfer(keyed.message, chain));
}

// The host writes the key and polls, so it is busy throughout.
Cost OneKeyCore::change_key(std::uint32_t key) {
  const std::uint64_t cycles = load(keys_[key]);
  loaded_key_ = key;
  const double seconds = platform_.seconds(static_cast<double>(cycles));
  return {.kernel_seconds = seconds,
          .cycles = cycles,
          .clock_hz = platform_.clock_hz,
          .counters = {{"key_changes", 1}},
          .seconds = seconds,
          .cpu_seconds = seconds,
          .launch_seconds = seconds,
          .host_seconds = seconds};
}

}  // namespace aesbench::fpga
