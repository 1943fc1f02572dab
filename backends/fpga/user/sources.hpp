// Finds the files of a user's design.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace aesbench::fpga {

inline constexpr std::size_t max_source_bytes = 64 << 20;

// Verilator's arguments for a file, or for all those under a folder. Throws InputError.
std::vector<std::string> source_arguments(const std::filesystem::path& path);

}  // namespace aesbench::fpga
