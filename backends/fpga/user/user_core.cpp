#include "fpga/user/user_core.hpp"

#include <fmt/format.h>

#include "aesbench/sign_of_life.hpp"
#include "common/loaded_library.hpp"
#include "fpga/contexts.hpp"
#include "fpga/user/handshakes.hpp"

namespace aesbench::fpga {
namespace {

// A design may be as slow as it likes, so long as each of its clock cycles ends.
class WatchedRtl final : public Rtl {
 public:
  explicit WatchedRtl(Rtl* design) : design_(design) {}

  Outputs clock(const Inputs& inputs) override {
    give_sign_of_life();
    return design_->clock(inputs);
  }
  std::string_view new_waveform() override { return design_->new_waveform(); }

 private:
  std::unique_ptr<Rtl> design_;
};

BuiltCore build_core_of(const Settings& settings) {
  const std::string& path = settings.text("core");
  if (path.empty()) throw Unavailable("it needs your design; add --set fpga.core=FILE");
  try {
    return build_core(path, settings.text("top"), settings.text("trace"));
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot use fpga.core '{}': {}", path, error.what()));
  }
}

}  // namespace

UserCore::UserCore(const Settings& settings) : built_(build_core_of(settings)) {
  try {
    open_core_ = common::load_function<decltype(open_core_)>(built_.library, "aesbench_open_core");
  } catch (const Unavailable& error) {
    throw Unavailable(fmt::format("cannot load the cached build of fpga.core: {}; delete that file",
                                  error.what()));
  }
}

std::unique_ptr<Rtl> UserCore::rtl(const Platform& platform) const {
  return std::make_unique<WatchedRtl>(open_core_(!platform.trace.empty(), platform.clock_hz));
}

std::unique_ptr<BurstContext> UserCore::open_bursts(const Platform& platform,
                                                    const Request& request,
                                                    std::span<const Bytes> keys) {
  try_handshakes(platform, request);
  return bursts(platform, request, keys);
}

std::unique_ptr<BurstContext> UserCore::bursts(const Platform& platform, const Request& request,
                                               std::span<const Bytes> keys) const {
  if (has_burst_ports()) return make_slot_bursts(rtl(platform), platform, request, keys);
  if (!request.cipher.streams()) {
    throw Unsupported("XTS and GCM need a core with the burst ports, not those of aes_stream");
  }
  return make_stream_context(rtl(platform), platform, request, keys, /*unrolled=*/false);
}

void UserCore::try_handshakes(Platform platform, const Request& request) {
  const std::lock_guard guard(mutex_);
  const std::tuple tried{request.cipher.mode, request.cipher.key_bits, request.direction};
  if (tried_.contains(tried)) return;
  const OpenCore open = [&](std::span<const Bytes> keys, bool pauses) {
    platform.pauses = pauses;
    return bursts(platform, request, keys);
  };
  check_handshakes(open, request.cipher, request.direction);
  tried_.insert(tried);
}

}  // namespace aesbench::fpga
