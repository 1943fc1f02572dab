#include "plan/user_files.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "api/text.hpp"

namespace aesbench {
namespace {

constexpr double slowest_bytes_per_second = 100e3;
constexpr double slowest_keys_per_second = 1e3;

// From the file's own name to the whole path.
std::vector<std::string> ends_of(const std::filesystem::path& path) {
  const std::filesystem::path normal = path.lexically_normal();
  std::vector<std::string> ends;
  for (auto part = normal.end(); part != normal.begin();) {
    if ((--part)->empty()) continue;  // after the slash that ends a folder's name
    ends.push_back(ends.empty() ? *part : *part / ends.back());
  }
  return ends;
}

}  // namespace

FilesInUse files_of_settings(const Backends& backends, const std::vector<std::string>& settings) {
  Assignments assignments = parse_assignments(backends, settings);
  FilesInUse files;
  for (const auto& backend : backends) {
    const BackendInfo& info = backend->info();
    for (const Setting& setting : info.settings) {
      if (setting.file == Setting::File::none) continue;
      auto& list = setting.file == Setting::File::read ? files.inputs : files.outputs;
      for (const std::string& path : assignments[info.name][setting.name]) {
        if (!path.empty()) list.push_back({info.name + "." + setting.name, path});
      }
    }
  }
  return files;
}

FilesInUse files_of_plan(const Backends& backends, const PlanOptions& options) {
  FilesInUse files = files_of_settings(backends, options.settings);
  for (const std::string& option : options.workloads) {
    // A file's name may hold a comma.
    files.inputs.push_back({"--workload", option});
    for (const std::string& item : split(option, ",;"))
      files.inputs.push_back({"--workload", item});
  }
  return files;
}

std::map<std::string, std::string> paths_of(const Target& target) {
  const BackendInfo& info = target.backend->info();
  std::map<std::string, std::string> paths;
  for (const Setting& setting : info.settings) {
    const auto given = target.settings.given().find(setting.name);
    if (setting.file == Setting::File::none || given == target.settings.given().end()) continue;
    if (!given->second.empty()) paths[info.name + "." + setting.name] = given->second;
  }
  return paths;
}

bool can_hang(const Target& target) {
  const auto names_code = [&](const Setting& setting) {
    return setting.file == Setting::File::read && !target.settings.text(setting.name).empty();
  };
  const BackendInfo& info = target.backend->info();
  if (info.capabilities.can_hang) return true;
  const bool is_bounded = info.users_code && info.users_code->is_program;
  return !is_bounded && std::ranges::any_of(info.settings, names_code);
}

std::optional<double> work_seconds(const Target& target, double bytes, double keys) {
  if (!can_hang(target)) return std::nullopt;
  return std::floor(bytes / slowest_bytes_per_second + keys / slowest_keys_per_second);
}

std::map<std::string, std::string> shortest_ends(const std::vector<std::string>& paths) {
  std::map<std::string, std::set<std::string>> paths_with_end;
  for (const std::string& path : paths) {
    const std::vector<std::string> ends = ends_of(path);
    for (const std::string& end : ends) paths_with_end[end].insert(ends.back());
  }
  std::map<std::string, std::string> shortest;
  for (const std::string& path : paths) {
    for (const std::string& end : ends_of(path)) {
      shortest[path] = end;
      if (paths_with_end[end].size() == 1) break;
    }
  }
  return shortest;
}

bool is_end_of(const std::string& name, const std::string& path) {
  const std::vector<std::string> whole_name = ends_of(name);
  if (whole_name.empty()) return false;
  return std::ranges::count(ends_of(path), whole_name.back()) > 0 ||
         std::ranges::count(ends_of(std::filesystem::absolute(path)), whole_name.back()) > 0;
}

}  // namespace aesbench
