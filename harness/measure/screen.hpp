#pragma once

#include "plan/plan.hpp"

namespace aesbench {

// Why the case cannot run, as far as that is known without trying.
Verdict screen(const Case& what);

}  // namespace aesbench
