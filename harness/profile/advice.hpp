#pragma once

#include "profile/findings.hpp"

namespace aesbench::profile {

// The sentences under the table: first what casts doubt on the figures, and then what to use.
std::vector<std::string> advice(const Findings& findings);

}  // namespace aesbench::profile
