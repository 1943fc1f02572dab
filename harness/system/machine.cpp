#include "system/machine.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <fstream>

#include "api/text.hpp"

namespace aesbench {
namespace {

// Empty, or zero, if there is no such file.
template <typename Value>
Value first_word_of(const std::filesystem::path& file) {
  Value value{};
  std::ifstream(file) >> value;
  return value;
}

std::filesystem::path folder_of_cpus(const std::filesystem::path& root) {
  return root / "sys/devices/system/cpu";
}

std::string power_saving_of(const std::filesystem::path& policy) {
  // Under a driver that picks the clock by itself, powersave is the usual governor and saves
  // little.
  const auto preference = first_word_of<std::string>(policy / "energy_performance_preference");
  if (preference == "power") return "its energy preference is power";
  if (preference.empty() &&
      first_word_of<std::string>(policy / "scaling_governor") == "powersave" &&
      first_word_of<std::string>(policy / "scaling_driver") != "intel_pstate") {
    return "its CPU governor is powersave";
  }
  const auto allowed_khz = first_word_of<std::uint64_t>(policy / "scaling_max_freq");
  const auto top_khz = first_word_of<std::uint64_t>(policy / "cpuinfo_max_freq");
  // This one counts a boost in its top clock, and never in the allowed one.
  const bool top_is_a_boost =
      first_word_of<std::string>(policy / "scaling_driver") == "acpi-cpufreq";
  if (allowed_khz >= top_khz || top_is_a_boost) return "";
  return fmt::format("its clock is limited to {} of {} MHz", allowed_khz / 1000, top_khz / 1000);
}

}  // namespace

std::string board_name(const std::filesystem::path& root) {
  std::ifstream file(root / "proc/device-tree/model");
  std::string name;
  std::getline(file, name, '\0');
  // It goes into a row's list of pairs.
  std::erase_if(name, [](char letter) { return letter == ';' || letter < ' ' || letter > '~'; });
  return std::string(trim(name));
}

std::string system_name(const std::filesystem::path& root) {
  std::string distribution;
  std::ifstream file(root / "etc/os-release");
  for (std::string line; std::getline(file, line);) {
    const std::vector<std::string> parts = split(line, "=\"");
    if (parts.size() == 2 && parts[0] == "PRETTY_NAME") distribution = parts[1] + ", ";
  }
  utsname system{};
  uname(&system);
  // Whoever builds a kernel may add a name after its numbers.
  const std::string_view release = system.release;
  return fmt::format("{}{} {}, {}", distribution, system.sysname,
                     release.substr(0, release.find_first_not_of("0123456789.")), system.machine);
}

std::string power_saving(const CpuList& cpus, const std::filesystem::path& root) {
  if (first_word_of<int>(folder_of_cpus(root) / "intel_pstate/no_turbo") != 0) {
    return "its turbo is off";
  }
  for (const unsigned cpu : cpus) {
    std::string how = power_saving_of(folder_of_cpus(root) / fmt::format("cpu{}/cpufreq", cpu));
    if (!how.empty()) return how;
  }
  return "";
}

std::uint64_t times_too_hot(const CpuList& cpus, const std::filesystem::path& root) {
  std::uint64_t times = 0;
  for (const unsigned cpu : cpus) {
    times += first_word_of<std::uint64_t>(
        folder_of_cpus(root) / fmt::format("cpu{}/thermal_throttle/core_throttle_count", cpu));
  }
  return times;
}

}  // namespace aesbench
