#include "results/resume.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <thread>

#include "aesbench/cpu.hpp"
#include "api/text.hpp"
#include "plan/user_files.hpp"
#include "system/host.hpp"
#include "system/supervisor.hpp"

namespace aesbench {
namespace {

bool by_clock(const ResultRow& row) {
  return row["timing"] == "measured" || row["timing"] == "emulated";
}

// Rows of release 2 name their CPUs only in the note, and only if they were pinned.
std::string cpus_in_note(const std::string& note) {
  constexpr std::string_view words = "pinned to CPU ";
  const std::size_t at = note.find(words);
  if (at != std::string::npos) {
    const std::string rest = note.substr(at + words.size());
    return rest.substr(0, rest.find(' '));
  }
  CpuList all(std::thread::hardware_concurrency());
  std::iota(all.begin(), all.end(), 0);
  return format_cpu_list(all);
}

// The names of the pairs that bear on the row's figures and differ today. A pair that either side
// lacks matches anything.
std::vector<std::string> changed_versions(const ResultRow& row, const Case& what) {
  auto then = pairs_of(row["versions"]);
  if (then.contains("usable_cpus")) then.emplace("on_cpus", cpus_in_note(row["note"]));
  const auto own = pairs_of(what.series->probed->device.versions);
  std::vector<std::string> changed;
  for (const auto& [name, value] : pairs_of(row_of(what, {})["versions"])) {
    const auto earlier = then.find(name);
    if (earlier == then.end() || earlier->second == value) continue;
    const bool of_timing = name == "method" || name == "build" || name == "on_cpus";
    if (own.contains(name) || name == "seed" || (of_timing && by_clock(row)))
      changed.push_back(name);
  }
  return changed;
}

void check_same_machine(const ResultRow& row, const Case& what,
                        const std::vector<std::string>& changed) {
  const ProbedTarget& probed = *what.series->probed;
  // A CPU is part of the host, and which of its cores ran may differ.
  const bool has_own_device =
      probed.verdict.status == Status::ok && probed.device.name != cpu_name();
  bool same =
      row["host"] == host_description() && (!has_own_device || row["device"] == probed.device.name);
  for (const std::string& name : changed) same &= !name.ends_with("_mask");
  if (same) return;
  throw InputError(
      fmt::format("cannot resume: {} was timed on another machine or with other CPU features "
                  "masked ({}; {}); name a new --output",
                  identity(row), row["device"], row["host"]));
}

// How much of a path a row shows depends on the other files of its sweep, and on the release.
std::string identity_without_folders(ResultRow row, const std::set<std::string>& path_settings) {
  std::string settings;
  for (const auto& [name, value] : pairs_of(row["settings"])) {
    const bool is_path = path_settings.contains(name) && !value.empty();
    settings += fmt::format("{}={};", name, is_path ? shortest_ends({value}).at(value) : value);
  }
  row.cells[find_name("column", "settings", ResultRow::column_names())] = settings;
  return identity(row);
}

bool names_files_of(const ResultRow& row, const Case& what) {
  auto stored = pairs_of(row["settings"]);
  return std::ranges::all_of(paths_of(what.target()), [&](const auto& setting) {
    return is_end_of(stored[setting.first], setting.second);
  });
}

}  // namespace

Resumption::Resumption(const Plan& plan, bool exact, double time_limit_seconds)
    : plan_(plan), exact_(exact), time_limit_seconds_(time_limit_seconds) {
  for (const ProbedTarget& probed : plan.targets) {
    for (const auto& [setting, path] : paths_of(probed.target)) path_settings_.insert(setting);
  }
}

std::optional<std::size_t> Resumption::case_of(const ResultRow& row) {
  if (cases_of_identity_.empty()) {
    for (std::size_t i = 0; i < plan_.cases.size(); ++i) {
      cases_of_identity_.emplace(
          identity_without_folders(row_of(plan_.cases[i], {}), path_settings_), i);
    }
  }
  // Of several files with one name, the digest tells which the row came from.
  std::optional<std::size_t> found;
  const auto [first, end] =
      cases_of_identity_.equal_range(identity_without_folders(row, path_settings_));
  for (auto candidate = first; candidate != end; ++candidate) {
    const Case& what = plan_.cases[candidate->second];
    if (!names_files_of(row, what)) continue;
    if (!found || changed_versions(row, what).empty()) found = candidate->second;
  }
  return found;
}

bool Resumption::keep(const ResultRow& row) {
  const std::optional<std::size_t> index = case_of(row);
  if (!index) return true;
  // Under a new label the cases run again, and the file becomes a history.
  const std::string& label = plan_.cases[*index].series->label;
  if (!label.empty() && row["label"] != valid_cell(label)) return true;
  if (row["status"] == "unavailable" || (exact_ && row["timing"] == "extrapolated")) return false;
  if (time_limit_in(row["note"]).value_or(INFINITY) < time_limit_seconds_) return false;

  const Case& what = plan_.cases[*index];
  const std::vector<std::string> changed = changed_versions(row, what);
  if (by_clock(row)) check_same_machine(row, what, changed);
  changes_.insert(changed.begin(), changed.end());
  if (changed.empty()) rows_[*index] = row;
  return changed.empty();
}

const ResultRow* Resumption::row_of_case(std::size_t index) const {
  const auto found = rows_.find(index);
  return found == rows_.end() ? nullptr : &found->second;
}

}  // namespace aesbench
