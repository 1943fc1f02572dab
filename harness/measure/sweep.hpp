#pragma once

#include <functional>
#include <span>

#include "measure/bench.hpp"

namespace aesbench {

struct SweepListener {
  std::function<void(const Case&)> starting = [](const Case&) {};  // the first case of each group
  std::function<void(const Case&)> stepping = [](const Case&) {};  // before each step of a case
  std::function<void(const Case&, const Outcome&)> finished;       // once for each case, in order
};

// Whatever goes wrong in a case stays in its outcome.
void run_sweep(std::span<const Case> cases, Bench& bench, const SweepListener& listener);

}  // namespace aesbench
