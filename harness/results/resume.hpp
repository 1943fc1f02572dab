#pragma once

#include <optional>
#include <vector>

#include "results/row.hpp"

namespace aesbench {

// What --resume takes over from an earlier run.
struct Resumption {
  // A case runs again if it was unavailable, or extrapolated where `exact` is wanted. Throws
  // InputError if a measured row of the plan comes from another machine.
  Resumption(const Plan& plan, const std::vector<Row>& earlier, bool exact);

  std::vector<Row> kept;
  std::vector<std::optional<std::size_t>> row_of_case;  // an index into `kept`
};

}  // namespace aesbench
