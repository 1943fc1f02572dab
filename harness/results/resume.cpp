#include "results/resume.hpp"

#include <fmt/format.h>

#include <map>

#include "system/host.hpp"

namespace aesbench {

Resumption::Resumption(const Plan& plan, const std::vector<Row>& earlier, bool exact)
    : row_of_case(plan.cases.size()) {
  if (earlier.empty()) return;
  std::map<std::string, std::size_t> planned;
  for (const Case& what : plan.cases)
    planned[Row::of(what, {}).identity()] = &what - plan.cases.data();
  for (const Row& row : earlier) {
    if (const auto found = planned.find(row.identity()); found != planned.end()) {
      if (row["status"] == "unavailable" || (exact && row["timing"] == "extrapolated")) continue;
      const ProbedTarget& probed = *plan.cases[found->second].series->probed;
      const bool by_clock = row["timing"] == "measured" || row["timing"] == "emulated";
      if (by_clock &&
          (row["host"] != host_description() ||
           (probed.verdict.status == Status::ok && row["device"] != probed.device.name))) {
        throw InputError(
            fmt::format("cannot resume: {} was timed on another machine or under another "
                        "mask ({}; {}); name a new --output",
                        row.identity(), row["device"], row["host"]));
      }
      row_of_case[found->second] = kept.size();
    }
    kept.push_back(row);
  }
}

}  // namespace aesbench
