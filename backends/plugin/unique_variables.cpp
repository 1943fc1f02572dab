#include "plugin/unique_variables.hpp"

#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <map>
#include <mutex>
#include <vector>

namespace aesbench::plugin {
namespace {

using Section = ElfW(Shdr);
using Symbol = ElfW(Sym);

// Fewer than `count` if the file ends first.
template <typename Entry>
std::vector<Entry> table_at(const std::string& file, std::size_t offset, std::size_t count) {
  if (offset > file.size()) return {};
  std::vector<Entry> table(std::min(count, (file.size() - offset) / sizeof(Entry)));
  if (!table.empty()) std::memcpy(table.data(), &file[offset], table.size() * sizeof(Entry));
  return table;
}

// Those of namespace std are the same in every build, and nearly all C++ has some.
bool is_standard(std::string_view mangled) {
  return std::ranges::any_of(
      std::array{"_ZSt", "_ZNSt", "_ZZSt", "_ZZNSt", "_ZZNKSt", "_ZGVZNSt", "_ZGVZNKSt"},
      [&](const char* prefix) { return mangled.starts_with(prefix); });
}

}  // namespace

std::vector<std::string> unique_variables(const std::string& file) {
  const auto header = table_at<ElfW(Ehdr)>(file, 0, 1);
  if (header.empty()) return {};
  const auto sections = table_at<Section>(file, header[0].e_shoff, header[0].e_shnum);
  std::vector<std::string> names;
  for (const Section& section : sections) {
    if (section.sh_type != SHT_DYNSYM || section.sh_link >= sections.size()) continue;
    const std::size_t count = section.sh_size / sizeof(Symbol);
    for (const Symbol& symbol : table_at<Symbol>(file, section.sh_offset, count)) {
      const std::size_t name_at = sections[section.sh_link].sh_offset + symbol.st_name;
      if (ELF32_ST_BIND(symbol.st_info) != STB_GNU_UNIQUE || name_at >= file.size()) continue;
      if (!is_standard(&file[name_at])) names.emplace_back(&file[name_at]);
    }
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
