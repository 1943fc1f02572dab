#include "plugin/unique_variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <mutex>
#include <vector>

#include "common/elf_file.hpp"

namespace aesbench::plugin {
namespace {

// Those of namespace std are the same in every build, and nearly all C++ has some.
bool is_standard(std::string_view mangled) {
  return std::ranges::any_of(
      std::array{"_ZSt", "_ZNSt", "_ZZSt", "_ZZNSt", "_ZZNKSt", "_ZGVZNSt", "_ZGVZNKSt"},
      [&](const char* prefix) { return mangled.starts_with(prefix); });
}

}  // namespace

std::vector<std::string> unique_variables(const std::string& file) {
  std::vector<std::string> names;
  try {
    for (const auto& symbol : common::NativeElfFile(file).symbols(SHT_DYNSYM)) {
      const bool is_unique = ELF32_ST_BIND(symbol.entry.st_info) == STB_GNU_UNIQUE;
      if (is_unique && !is_standard(symbol.name())) names.emplace_back(symbol.name());
    }
  } catch (const InputError&) {
    return {};  // the loader needs no sections, so a library may have lost them
  }
  return names;
}

std::optional<std::string> claim_unique_variables(const std::string& path,
                                                  const std::string& image) {
  static std::mutex mutex;
  static std::map<std::string, std::filesystem::path> owners;
  const std::lock_guard lock(mutex);
  const std::filesystem::path own = std::filesystem::canonical(path);
  for (const std::string& name : unique_variables(image)) {
    const std::filesystem::path& owner = owners.try_emplace(name, own).first->second;
    if (owner == own) continue;
    return fmt::format(
        "it would use the C++ variable {} of '{}' in place of its own; build it with "
        "-fvisibility=hidden or -fno-gnu-unique",
        name, owner.string());
  }
  return std::nullopt;
}

}  // namespace aesbench::plugin
