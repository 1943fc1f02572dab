// Finds the files of a user's design. Each function may throw InputError.
#pragma once

#include "fpga/user/design_files.hpp"

namespace aesbench::fpga {

// `path` is a Verilog file, a folder of them, or a list.
DesignFiles find_design(const std::filesystem::path& path);

std::vector<std::string> verilator_arguments(const DesignFiles& design);

std::string read_source(const std::filesystem::path& file);

}  // namespace aesbench::fpga
