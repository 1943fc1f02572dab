// The device that the settings name.
#pragma once

#include <compare>
#include <string>
#include <vector>

#include "aesbench/settings.hpp"

namespace aesbench::dpdk {

inline constexpr int most_workers = 8;  // that DPDK's scheduler takes

struct Choice {
  std::string name;     // of a virtual device's driver, or a whole PCI address
  std::string options;  // as DPDK spells them: "a=1,b=2"
  int workers = 0;

  bool is_pci() const { return name.find(':') != std::string::npos; }
  // It runs on the CPU. Any other device reads memory by itself, and so needs huge pages.
  bool is_software() const;

  auto operator<=>(const Choice&) const = default;
};

std::vector<Setting> declared_settings();

// Throws Unavailable if they name no device, and InputError if they do not fit together.
Choice choice_in(const Settings& settings);

}  // namespace aesbench::dpdk
