// Verilator's -f lists. We read them ourselves, to know every file that they name, and so that an
// option in one cannot change where or what Verilator writes.
#pragma once

#include "fpga/user/design_files.hpp"

namespace aesbench::fpga {

// Throws InputError.
DesignFiles read_file_list(const std::filesystem::path& list);

}  // namespace aesbench::fpga
