// For tests: sweeps of the fake backends, under their scripted clock.
#pragma once

#include <gtest/gtest.h>

#include "measure/sweep.hpp"
#include "pass/fake_backend.hpp"
#include "results/row.hpp"

namespace aesbench {

struct Sweep : testing::Test {
  std::vector<ResultRow> run(const PlanOptions& options) {
    plan.emplace(backends, options, 1 << 30);
    Bench bench(measure, clock, firmware);
    std::vector<ResultRow> rows;
    const auto keep = [&](const Case& what, const Outcome& outcome) {
      rows.push_back(row_of(what, outcome));
    };
    run_sweep(plan->cases, bench, {.finished = keep});
    return rows;
  }

  FakeClock clock;
  Backends backends = fake_backends(clock);
  MeasureOptions measure;
  AskFirmware firmware = [](const char*) { return ""; };
  std::optional<Plan> plan;
};

}  // namespace aesbench
