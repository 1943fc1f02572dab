// The designs that fpga.core names.
#pragma once

#include <map>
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
  explicit UserCore(BuiltCore built);

  const std::string& digest() const { return built_.digest; }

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

// A probe reports a design's digest, so the contexts that follow it run that very build.
class UserCores {
 public:
  std::shared_ptr<UserCore> build_anew(const Settings& settings);
  std::shared_ptr<UserCore> as_probed(const Settings& settings);

 private:
  std::mutex mutex_;
  std::map<std::map<std::string, std::string, std::less<>>, std::shared_ptr<UserCore>> probed_;
  std::map<std::filesystem::path, std::shared_ptr<UserCore>> by_library_;
};

}  // namespace aesbench::fpga
