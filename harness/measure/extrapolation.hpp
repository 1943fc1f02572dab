// The cost of a pass that is past a model's budget, from runs that are within it.
//
// Too many bursts: some are run, and the rest are interpolated by their bytes. Too many messages
// in a burst, or too long a message: two shorter ones are run, and the line through them extended.
// docs/method.md has the cases.
#pragma once

#include <functional>
#include <vector>

#include "aesbench/backend.hpp"
#include "pass/pass_shape.hpp"

namespace aesbench {

struct PassCost {
  Cost cost;
  std::vector<double> burst_seconds = {};
  std::uint64_t run_bytes = 0;  // simulated and checked; of two runs on a line, the longer
};

// Simulates every cycle of a pass, and checks its output.
using RunPass = std::function<PassCost(PassShape)>;

bool needs_scaling(const PassShape& shape, const Budget& budget);

PassCost extrapolate(PassShape shape, const Budget& budget, const RunPass& run);

}  // namespace aesbench
