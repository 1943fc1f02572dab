// What the lines of a sweep's verdict share: which cases may meet, and who leads.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "plan/plan.hpp"

namespace aesbench::ranking {

// A case's rate, and its 95% interval if it has one.
struct Result {
  const Case* what = nullptr;
  Timing timing = Timing::measured;
  double rate = 0;
  double low = 0;
  double high = 0;
  bool unsure = false;
  bool masked = false;  // from outside, so only the library knows which instructions it used
};

using Results = std::vector<Result>;
using Label = std::function<std::string(const Result&)>;

Results those(const Results& results, const std::function<bool(const Result&)>& wanted);
const Result& fastest_of(const Results& results);

bool is_modelled(const Result& result);
bool runs_on_cpu(const Result& result);

// A model is ranked only where nothing was measured.
Results measured_if_any(const Results& results);

// Whether the interval of their ratio reaches down to `margin`.
bool is_tie(const Result& best, const Result& other, double margin = 1);

// Equal for cases that differ at most in their kernel, cipher, threads and burst, or in their size
// if `across_sizes`.
std::string messages_and_settings(const Case& what, bool across_sizes);

std::string rate_text(const Result& result);
std::string range_text(const Result& slowest, const Result& best);
std::string lead_text(const Result& best, const Result& other);

// How `best` was timed, and whether any of `all` is unsure.
std::string timing_text(const Result& best, const Results& all);

// With the size of a workload's pass, since one that leaves the cache can have another winner.
std::string load_text(const Load& load);

}  // namespace aesbench::ranking
