#include "aesbench/sweep.hpp"
#include "measure/sweep.hpp"
#include "plan/user_files.hpp"
#include "results/row.hpp"

namespace aesbench {

std::vector<ResultRow> sweep(const Backends& backends, const PlanOptions& options,
                             const MeasureOptions& measure) {
  refuse_overwriting(files_of_plan(backends, options));
  const Clock clock;
  Bench bench(measure, clock);
  const Plan plan(backends, options, bench.memory_bytes(), measure.seed, bench.chosen_cpus());
  std::vector<ResultRow> rows;
  const auto keep = [&](const Case& what, const Outcome& outcome) {
    rows.push_back(row_of(what, outcome));
  };
  run_sweep(plan.cases, bench, {.finished = keep});
  return rows;
}

}  // namespace aesbench
