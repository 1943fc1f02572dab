// Turns a user's Verilog into a shared library, or finds that library in the cache.
#pragma once

#include <filesystem>
#include <string>

#include "fpga/user/port_check.hpp"

namespace aesbench::fpga {

struct BuiltCore {
  std::filesystem::path library;
  Ports ports = Ports::burst;
  std::string digest;  // of the source with its includes, less comments and the files' names
};

// `path` is a file, a folder or a list. Throws InputError for the design, or if `trace` is one of
// its files, and Unavailable for the tools.
BuiltCore build_core(const std::string& path, const std::string& top, const std::string& trace);

}  // namespace aesbench::fpga
