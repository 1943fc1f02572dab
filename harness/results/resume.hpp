#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "results/row.hpp"

namespace aesbench {

// What --resume takes over from an earlier run.
class Resumption {
 public:
  Resumption(const Plan& plan, bool exact, double time_limit_seconds);

  // Whether an earlier row stays. Its case runs again if it was unavailable, hung under a lower
  // time limit, is extrapolated where `exact` is wanted, or came from another program, model,
  // library, method or CPU. Throws InputError if a timed row of the plan comes from another
  // machine, or from under another mask.
  bool keep(const ResultRow& row);

  // The row that stands for a case, or null if the case is still to run.
  const ResultRow* row_of_case(std::size_t index) const;

  // The pairs of `versions` for whose sake rows were dropped.
  const std::set<std::string>& changes() const { return changes_; }

 private:
  std::optional<std::size_t> case_of(const ResultRow& row);

  const Plan& plan_;
  bool exact_;
  double time_limit_seconds_;
  std::set<std::string> path_settings_;
  std::multimap<std::string, std::size_t> cases_of_identity_;  // without the folders of paths
  std::map<std::size_t, ResultRow> rows_;
  std::set<std::string> changes_;
};

}  // namespace aesbench
