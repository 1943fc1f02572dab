// A big.LITTLE or hybrid processor has several kinds of core, and a row must say which ran.
#pragma once

#include <filesystem>
#include <string>

#include "system/affinity.hpp"

namespace aesbench {

// `processor`, if all its cores are alike; else the kinds among `cpus`. Tests give another root.
std::string name_of_cores(const std::string& processor, const CpuList& cpus,
                          const std::filesystem::path& root = "/");

}  // namespace aesbench
