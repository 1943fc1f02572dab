#pragma once

#include <vector>

#include "plan/plan.hpp"

namespace aesbench {

struct CyclesPerByte {
  enum class Source { model, counter, estimated };

  double value = 0;
  Source source = Source::model;
};

struct Energy {
  double joules = 0;  // for one pass
  std::string counter;
  double idle_watts = 0;
};

// What became of a case. `cost` is for one pass, and its `seconds` is the median of `samples`.
struct Outcome {
  Verdict verdict;
  Timing timing = Timing::measured;
  std::uint64_t verified_bytes = 0;
  std::uint64_t passes = 1;  // in each sample
  std::vector<double> samples = {};
  Cost cost = {};
  std::optional<double> latency_p50_seconds = {};
  std::optional<double> latency_p99_seconds = {};
  std::optional<double> latency_p999_seconds = {};
  std::optional<CyclesPerByte> cycles_per_byte = {};
  std::optional<Energy> energy = {};

  void add_note(const std::string& note);

  // From the seconds that each burst took.
  void set_latencies(std::vector<double> seconds);

  // These are among the counters. A flag is a level of 1.
  void set_level(const std::string& name, double value);
  void flag(const std::string& name) { set_level(name, 1); }
  std::optional<double> counter(const std::string& name) const;

  // Result files have no columns for some of the cost's fields, so these become counters.
  void add_counters_of_cost();
};

}  // namespace aesbench
