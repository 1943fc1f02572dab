// The cost of a pass that is past a model's budget. Some of its bursts are run, and the others are
// interpolated. burst_scaling.hpp deals with a burst that is itself too large.
#pragma once

#include <functional>
#include <vector>

#include "aesbench/backend.hpp"
#include "pass/pass_shape.hpp"

namespace aesbench {

struct PassCost {
  Cost cost;
  std::vector<double> burst_seconds = {};
  std::uint64_t run_bytes = 0;  // simulated and checked; of several runs on a line, the longest
  bool is_scaled = false;
};

// Simulates every cycle of a pass, and checks its output.
using RunPass = std::function<PassCost(PassShape)>;

// It runs the whole pass where scaling would save little, or could not be trusted.
PassCost cost_within_budget(PassShape shape, const Budget& budget, const RunPass& run);

// The same at a depth over 1, where a burst's cost depends on its neighbours. So it samples
// stretches of many bursts. Throws Unsupported if even those are far past the budget.
PassCost overlapped_cost_within_budget(PassShape shape, std::size_t depth, const Budget& budget,
                                       const RunPass& run);

}  // namespace aesbench
