#include "results/resume.hpp"

#include <fmt/format.h>

#include "api/text.hpp"
#include "system/host.hpp"

namespace aesbench {
namespace {

bool by_clock(const ResultRow& row) {
  return row["timing"] == "measured" || row["timing"] == "emulated";
}

// The names of the pairs that bear on the row's figures and differ today. A pair that either side
// lacks matches anything.
std::vector<std::string> changed_versions(const ResultRow& row, const Case& what) {
  const auto then = pairs_of(row["versions"]);
  const auto own = pairs_of(what.series->probed->device.versions);
  const auto at_work = [&](const std::string& cpus) {
    return std::min<double>(what.series->threads, parse_decimal(cpus).value_or(0));
  };
  std::vector<std::string> changed;
  for (const auto& [name, value] : pairs_of(row_of(what, {})["versions"])) {
    const auto earlier = then.find(name);
    if (earlier == then.end() || earlier->second == value) continue;
    const bool of_timing = name == "method" || name == "build" ||
                           (name == "usable_cpus" && at_work(earlier->second) != at_work(value));
    if (own.contains(name) || name == "seed" || (of_timing && by_clock(row)))
      changed.push_back(name);
  }
  return changed;
}

void check_same_machine(const ResultRow& row, const Case& what,
                        const std::vector<std::string>& changed) {
  const ProbedTarget& probed = *what.series->probed;
  bool same = row["host"] == host_description() &&
              (probed.verdict.status != Status::ok || row["device"] == probed.device.name);
  for (const std::string& name : changed) same &= !name.ends_with("_mask");
  if (same) return;
  throw InputError(
      fmt::format("cannot resume: {} was timed on another machine or under another "
                  "mask ({}; {}); name a new --output",
                  identity(row), row["device"], row["host"]));
}

}  // namespace

Resumption::Resumption(const Plan& plan, bool exact) : plan_(plan), exact_(exact) {}

bool Resumption::keep(const ResultRow& row) {
  if (case_of_identity_.empty()) {
    for (std::size_t i = 0; i < plan_.cases.size(); ++i) {
      case_of_identity_[identity(row_of(plan_.cases[i], {}))] = i;
    }
  }
  const auto found = case_of_identity_.find(identity(row));
  if (found == case_of_identity_.end()) return true;
  if (row["status"] == "unavailable" || (exact_ && row["timing"] == "extrapolated")) return false;

  const Case& what = plan_.cases[found->second];
  const std::vector<std::string> changed = changed_versions(row, what);
  if (by_clock(row)) check_same_machine(row, what, changed);
  changes_.insert(changed.begin(), changed.end());
  if (changed.empty()) rows_[found->second] = row;
  return changed.empty();
}

const ResultRow* Resumption::row_of_case(std::size_t index) const {
  const auto found = rows_.find(index);
  return found == rows_.end() ? nullptr : &found->second;
}

}  // namespace aesbench
