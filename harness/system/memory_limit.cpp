#include "system/memory_limit.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>

#include "api/text.hpp"

namespace aesbench {
namespace {

namespace fs = std::filesystem;

bool lists_memory(std::string_view controllers) {
  const auto names = split(controllers, ",");
  return std::count(names.begin(), names.end(), "memory") > 0;
}

// A line of /proc/self/cgroup is "NUMBER:CONTROLLERS:GROUP"; version 2 names no controllers.
std::optional<fs::path> own_group(const fs::path& root, bool version_2) {
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string line; std::getline(file, line);) {
    const std::size_t first = line.find(':') + 1;
    const std::size_t second = line.find(':', first);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first, second - first);
    if (version_2 ? controllers.empty() : lists_memory(controllers)) return line.substr(second + 1);
  }
  return std::nullopt;
}

// The files that hold a limit, from the top of one mounted tree down to our own group. In
// /proc/self/mountinfo, word 3 is the group that a mount shows, word 4 its place, and the last
// three its type, source and options.
std::vector<fs::path> limit_files(const fs::path& root, const std::vector<std::string>& mount) {
  if (mount.size() < 10) return {};
  const std::string& type = mount[mount.size() - 3];
  const bool version_2 = type == "cgroup2";
  if (!version_2 && (type != "cgroup" || !lists_memory(mount.back()))) return {};
  const char* name = version_2 ? "memory.max" : "memory.limit_in_bytes";
  fs::path folder = root / fs::path(mount[4]).relative_path();
  std::vector<fs::path> files = {folder / name};
  for (const fs::path& step :
       own_group(root, version_2).value_or("").lexically_relative(mount[3])) {
    if (step == "..") break;
    folder /= step;
    files.push_back(folder / name);
  }
  return files;
}

}  // namespace

std::optional<std::uint64_t> cgroup_memory_limit(const fs::path& root) {
  std::optional<std::uint64_t> tightest;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    for (const fs::path& file : limit_files(root, split(line, " "))) {
      // Without a limit, it holds the word "max" or a huge number.
      if (std::uint64_t limit = 0; std::ifstream(file) >> limit) {
        tightest = std::min(limit, tightest.value_or(limit));
      }
    }
  }
  return tightest;
}

std::uint64_t usable_memory() {
  const auto physical = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  rlimit address_space{};
  rlimit data{};
  getrlimit(RLIMIT_AS, &address_space);
  getrlimit(RLIMIT_DATA, &data);
  return std::min<std::uint64_t>({physical, cgroup_memory_limit().value_or(physical),
                                  address_space.rlim_cur, data.rlim_cur,
                                  std::numeric_limits<std::ptrdiff_t>::max()});
}

void hold_data_to_cgroup_limit() {
  rlimit data{};
  getrlimit(RLIMIT_DATA, &data);
  data.rlim_cur =
      std::min<std::uint64_t>(data.rlim_cur, cgroup_memory_limit().value_or(UINT64_MAX));
  setrlimit(RLIMIT_DATA, &data);
}

}  // namespace aesbench
