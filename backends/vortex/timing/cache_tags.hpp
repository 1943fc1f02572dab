#pragma once

#include <cstdint>
#include <vector>

#include "vortex/timing/parameters.hpp"

namespace aesbench::vortex {

// Which lines a direct-mapped cache holds. The data itself stays in Memory.
class CacheTags {
 public:
  explicit CacheTags(unsigned bytes)
      : lines_(bytes / line_bytes, ~0U), mask_(bytes / line_bytes - 1) {}

  bool holds(std::uint32_t line) const { return lines_[line & mask_] == line; }
  void fill(std::uint32_t line) { lines_[line & mask_] = line; }

 private:
  std::vector<std::uint32_t> lines_;
  std::uint32_t mask_;
};

}  // namespace aesbench::vortex
