#pragma once

#include <vector>

#include "check/workload.hpp"
#include "plan/plan.hpp"

namespace aesbench {

struct MeasureOptions {
  int repetitions = 9;
  double min_seconds = 0.02;
  double max_seconds = 10;
  std::uint64_t seed = 1;
  bool exact = false;
};

// What became of a case. `cost.seconds` is the median of `samples`.
struct Outcome {
  Verdict verdict;
  Timing timing = Timing::measured;
  std::uint64_t verified_bytes = 0;
  std::uint64_t messages = 1;  // in each sample
  std::vector<double> samples = {};
  Cost cost = {};

  void add_note(const std::string& note) {
    if (note.empty() || verdict.note.find(note) != std::string::npos) return;
    verdict.note += (verdict.note.empty() ? "" : "; ") + note;
  }
};

inline WorkloadShape workload_shape(const Case& what, std::uint64_t seed) {
  const auto size = [&](const char* name) {
    return static_cast<std::size_t>(what.series->message.integer(name));
  };
  return {what.cipher,      what.direction, what.message_bytes(), seed,
          size("xts_unit"), size("gcm_iv"), size("gcm_aad")};
}

inline bool in_place(const Series& series) { return series.message.text("in_place") == "on"; }
inline bool rekeys(const Series& series) { return series.message.text("key_setup") == "inside"; }

}  // namespace aesbench
