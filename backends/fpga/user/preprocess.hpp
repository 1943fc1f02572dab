#pragma once

#include "fpga/user/design_files.hpp"
#include "fpga/user/tools.hpp"

namespace aesbench::fpga {

// All that Verilator reads of a design, found without the long work of a build.
struct Preprocessed {
  std::string text;  // without comments or the files' names
  Paths files;       // with includes, lists, and those that are found by a module's name
};

// Throws as Workshop::run() does, and InputError if an include could mean two files.
Preprocessed preprocess(const Workshop& workshop, const DesignFiles& design);

}  // namespace aesbench::fpga
