// What the backends that run on the host's CPU have in common.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "aesbench/backend.hpp"
#include "aesbench/cpu.hpp"

namespace aesbench::common {

inline std::vector<Mode> every_mode() {
  using enum Mode;
  return {ecb, cbc, ctr, cfb, ofb, xts, gcm};
}

inline BackendInfo cpu_backend_info(std::string name, std::string summary,
                                    std::vector<Kernel> kernels) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .kernels = std::move(kernels),
          .on_cpu = true};
}

inline Device this_cpu(std::string versions) {
  return {.name = cpu_name(), .versions = std::move(versions)};
}

// Compares in constant time.
inline bool tag_matches(const std::uint8_t* computed, Bytes given) {
  unsigned difference = 0;
  for (std::size_t i = 0; i < given.size(); ++i) difference |= computed[i] ^ given[i];
  return difference == 0;
}

}  // namespace aesbench::common
