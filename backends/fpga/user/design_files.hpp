#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace aesbench::fpga {

inline constexpr std::size_t max_source_bytes = 64 << 20;

using Paths = std::vector<std::filesystem::path>;

// What Verilator is told of a user's design. Every path is absolute.
struct DesignFiles {
  Paths sources;    // in the order of reading
  Paths libraries;  // whose modules count only where they are used
  Paths folders;    // searched for includes, and for a module in a file of its name
  std::vector<std::string> extensions = {".v", ".sv"};  // of such a file
  std::vector<std::string> options;                     // macros, parameters and the like
  std::string top;
  Paths lists;  // that said all this; none if we found it out ourselves
};

}  // namespace aesbench::fpga
