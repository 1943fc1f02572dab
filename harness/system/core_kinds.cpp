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

KindOfCpu kind_of_each_cpu(const std::string& processor, const std::filesystem::path& root) {
  return processor.starts_with("ARM") ? arm_kinds(root) : intel_kinds(processor, root);
}

// The part numbers are those of Linux's arch/arm/include/asm/cputype.h and its twin for arm64.
std::string short_name(const std::string& kind) {
  static const std::map<std::string, std::string> arms_parts = {
      {"0xb76", "ARM1176"},     {"0xc05", "Cortex-A5"},   {"0xc07", "Cortex-A7"},
      {"0xc08", "Cortex-A8"},   {"0xc09", "Cortex-A9"},   {"0xc0e", "Cortex-A17"},
      {"0xc0f", "Cortex-A15"},  {"0xd03", "Cortex-A53"},  {"0xd04", "Cortex-A35"},
      {"0xd05", "Cortex-A55"},  {"0xd07", "Cortex-A57"},  {"0xd08", "Cortex-A72"},
      {"0xd09", "Cortex-A73"},  {"0xd0a", "Cortex-A75"},  {"0xd0b", "Cortex-A76"},
      {"0xd0c", "Neoverse-N1"}, {"0xd0d", "Cortex-A77"},  {"0xd40", "Neoverse-V1"},
      {"0xd41", "Cortex-A78"},  {"0xd44", "Cortex-X1"},   {"0xd46", "Cortex-A510"},
      {"0xd47", "Cortex-A710"}, {"0xd49", "Neoverse-N2"}, {"0xd4d", "Cortex-A715"},
      {"0xd4f", "Neoverse-V2"}, {"0xd80", "Cortex-A520"}, {"0xd81", "Cortex-A720"}};
  std::vector<std::string> words = split(kind, " ()");
  if (words.empty()) return "";
  if (!kind.starts_with("ARM")) return words.back();
  const auto known = arms_parts.find(words.back());
  const bool is_arms_own = kind.find("implementer 0x41 ") != std::string::npos;
  return is_arms_own && known != arms_parts.end() ? known->second : "ARM " + words.back();
}

// ARM's scheduler has a figure for each core's speed. Elsewhere the top clock must do.
std::pair<std::uint64_t, std::uint64_t> speed_of(unsigned cpu, const std::filesystem::path& root) {
  const auto folder = root / fmt::format("sys/devices/system/cpu/cpu{}", cpu);
  std::pair<std::uint64_t, std::uint64_t> speed;
  std::ifstream(folder / "cpu_capacity") >> speed.first;
  std::ifstream(folder / "cpufreq/cpuinfo_max_freq") >> speed.second;
  return speed;
}

}  // namespace

std::vector<CoreKind> kinds_of_cores(const std::string& processor, const CpuList& cpus,
                                     const std::filesystem::path& root) {
  KindOfCpu kind_of = kind_of_each_cpu(processor, root);
  CpuList fastest_first = cpus;
  std::ranges::stable_sort(fastest_first, std::greater(),
                           [&](unsigned cpu) { return speed_of(cpu, root); });
  std::vector<CoreKind> kinds;
  for (const unsigned cpu : fastest_first) {
    const std::string name = short_name(kind_of[cpu]);
    auto kind = std::ranges::find(kinds, name, &CoreKind::name);
    if (kind == kinds.end()) kind = kinds.insert(kind, {name, {}});
    kind->cpus.push_back(cpu);
  }
  for (CoreKind& kind : kinds) std::ranges::sort(kind.cpus);
  return kinds;
}

std::string name_of_cores(const std::string& processor, const CpuList& cpus,
                          const std::filesystem::path& root) {
  const KindOfCpu kinds = kind_of_each_cpu(processor, root);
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
