// Which Raspberry Pi this is, from the device tree. It sends the firmware nothing.
#pragma once

#include <cstdint>
#include <fstream>
#include <iterator>
#include <string>

#include "qpu/board/system.hpp"

namespace aesbench::qpu {

struct Detected {
  enum class Kind { other, videocore4, later_pi };

  Kind kind = Kind::other;
  std::string model = {};
  std::uint32_t allocation_flags = 0;
  std::uint32_t peripherals = 0;  // 0 if unknown
  bool linux_owns_v3d = false;
};

inline Detected detect(const System& system) {
  const auto property = [&](const char* name) {
    std::ifstream file(system.root() / "proc/device-tree" / name, std::ios::binary);
    return std::string(std::istreambuf_iterator<char>(file), {});
  };
  const std::string compatible = property("compatible");
  const auto is = [&](const char* chip) { return compatible.find(chip) != std::string::npos; };
  Detected found;
  const bool first_chip = is("bcm2835") || is("bcm2708");
  if (is("bcm2711") || is("bcm2712") || is("bcm2838")) {
    found.kind = Detected::Kind::later_pi;
  } else if (first_chip || is("bcm2836") || is("bcm2837") || is("bcm2709") || is("bcm2710")) {
    found.kind = Detected::Kind::videocore4;
  } else {
    return found;
  }
  const std::string model = property("model");
  found.model = model.empty() ? "Raspberry Pi" : model.substr(0, model.find('\0'));
  // Only the first chip's ARM goes through the system's level-2 cache.
  found.allocation_flags = first_chip ? 0xc : 0x4;
  const std::string ranges = property("soc/ranges");
  for (std::size_t at = 4; at <= 8 && at + 4 <= ranges.size() && found.peripherals == 0; at += 4) {
    for (const unsigned char byte : ranges.substr(at, 4))
      found.peripherals = found.peripherals << 8 | byte;
  }
  // The firmware goes by this node, whether or not the vc4 driver is loaded. No status means on.
  const std::string status = property("soc/v3d@7ec00000/status");
  found.linux_owns_v3d = !property("soc/v3d@7ec00000/compatible").empty() &&
                         (status.empty() || status.starts_with("ok"));
  return found;
}

}  // namespace aesbench::qpu
