#pragma once

#include <span>
#include <string_view>

#include "workload/workload.hpp"

namespace aesbench {

// The cipher's share of a protocol. docs/workloads.md has the sources, and what is left out.
struct Preset {
  std::string_view name;
  std::string_view summary;
  std::string_view mix;
  Cipher cipher;
  std::size_t aad_bytes = 0;
  std::uint64_t sector_step = 0;
};

std::span<const Preset> presets();

Workload workload_of(const Preset& preset);

}  // namespace aesbench
