// A big.LITTLE or hybrid processor has several kinds of core, and a row must say which ran.
#pragma once

#include <filesystem>
#include <string>

#include "system/affinity.hpp"

namespace aesbench {

// `processor`, if all its cores are alike; else the kinds among `cpus`. Tests give another root.
std::string name_of_cores(const std::string& processor, const CpuList& cpus,
                          const std::filesystem::path& root = "/");

struct CoreKind {
  std::string name;  // such as "Cortex-A55" or "E-core"; empty if nothing tells it
  CpuList cpus;
};

// The kinds among `cpus`, the fastest first.
std::vector<CoreKind> kinds_of_cores(const std::string& processor, const CpuList& cpus,
                                     const std::filesystem::path& root = "/");

}  // namespace aesbench
