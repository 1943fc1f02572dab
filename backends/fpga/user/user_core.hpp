// A design that fpga.core names.
#pragma once

#include <mutex>
#include <set>
#include <tuple>

#include "aesbench/burst.hpp"
#include "fpga/platform.hpp"
#include "fpga/ports.hpp"
#include "fpga/user/build.hpp"

namespace aesbench::fpga {

class UserCore {
 public:
  // Builds it, or finds it in the cache. Throws InputError for the design, or Unavailable.
  explicit UserCore(const Settings& settings);

  const std::string& digest() const { return built_.digest; }
  bool has_burst_ports() const { return built_.ports == Ports::burst; }

  // The first call for each cipher and direction also tries the core's handshakes.
  std::unique_ptr<BurstContext> open_bursts(const Platform& platform, const Request& request,
                                            std::span<const Bytes> keys);

 private:
  std::unique_ptr<Rtl> rtl(const Platform& platform) const;
  std::unique_ptr<BurstContext> bursts(const Platform& platform, const Request& request,
                                       std::span<const Bytes> keys) const;
  void try_handshakes(Platform platform, const Request& request);

  BuiltCore built_;
  Rtl* (*open_core_)(bool traced, double clock_hz) = nullptr;
  std::mutex mutex_;
  std::set<std::tuple<Mode, int, Direction>> tried_;
};

}  // namespace aesbench::fpga
