#pragma once

#include "measure/outcome.hpp"

namespace aesbench {

// Runs a case on a model, once, or past the model's budget extrapolates it. May throw.
Outcome simulate(const Case& what, const MeasureOptions& options);

}  // namespace aesbench
