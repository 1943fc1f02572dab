#include "system/core_kinds.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>

#include "api/text.hpp"

namespace aesbench {
namespace {

using KindOfCpu = std::map<unsigned, std::string>;

// An ARM's /proc/cpuinfo has a paragraph for each core.
KindOfCpu arm_kinds(const std::filesystem::path& root) {
  KindOfCpu kinds;
  std::ifstream file(root / "proc/cpuinfo");
  unsigned cpu = 0;
  unsigned long implementer = 0;
  for (std::string line; std::getline(file, line);) {
    const std::vector<std::string> field = split(line, ":");
    if (field.size() != 2) continue;
    const unsigned long number = std::strtoul(field[1].c_str(), nullptr, 0);
    if (field[0] == "processor") cpu = number;
    if (field[0] == "CPU implementer") implementer = number;
    if (field[0] == "CPU part") {
      kinds[cpu] = fmt::format("ARM (implementer {:#x} part {:#x})", implementer, number);
    }
  }
  return kinds;
}

// Linux gives a hybrid Intel a set of counters for each kind, with a list such as "0-7,12".
KindOfCpu intel_kinds(const std::string& processor, const std::filesystem::path& root) {
  KindOfCpu kinds;
  for (const auto& [counters, kind] : {std::pair{"cpu_core", "P-core"}, {"cpu_atom", "E-core"}}) {
    std::string list;
    std::ifstream(root / "sys/devices" / counters / "cpus") >> list;
    for (const std::string& range : split(list, ",")) {
      const std::vector<std::string> ends = split(range, "-");
      for (unsigned cpu = std::stoul(ends.at(0)); cpu <= std::stoul(ends.back()); ++cpu) {
        kinds[cpu] = fmt::format("{} {}", processor, kind);
      }
    }
  }
  return kinds;
}

}  // namespace

std::string name_of_cores(const std::string& processor, const CpuList& cpus,
                          const std::filesystem::path& root) {
  const KindOfCpu kinds =
      processor.starts_with("ARM") ? arm_kinds(root) : intel_kinds(processor, root);
  std::set<std::string> all;
  std::set<std::string> used;
  for (const auto& [cpu, kind] : kinds) {
    all.insert(kind);
    if (std::ranges::count(cpus, cpu) > 0) used.insert(kind);
  }
  if (all.size() < 2 || used.empty()) return processor;
  return fmt::to_string(fmt::join(used, " + "));
}

}  // namespace aesbench
