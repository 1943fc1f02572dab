#pragma once

#include <string>
#include <vector>

#include "plan/load.hpp"
#include "plan/series.hpp"
#include "system/affinity.hpp"

namespace aesbench {

struct Case {
  const Series* series = nullptr;
  Cipher cipher;
  Direction direction = Direction::encrypt;
  const Load* load = nullptr;
  std::uint64_t seed = 1;

  const Target& target() const { return series->probed->target; }
  const Capabilities& capabilities() const { return target().backend->capabilities(); }
  std::string description() const;
  std::vector<std::string> setting_pairs() const;

  bool same_line(const Case& other) const {
    return cipher == other.cipher && direction == other.direction && load == other.load;
  }
};

// Cases point into the loads and series, and those into the targets, so a plan stays where it was
// made.
struct Plan {
  // Throws InputError, before any work.
  Plan(const Backends& backends, const PlanOptions& options, std::uint64_t memory_bytes,
       std::uint64_t seed = 1, const CpuList& chosen_cpus = {});
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  bool depth_has_no_effect = false;  // no target takes the depths that were asked for
  std::vector<ProbedTarget> targets;
  std::vector<Series> series;
  std::vector<Load> loads;
  std::vector<Case> cases;  // by cipher, direction, load, then series
};

// `chosen_cpus` are those of --cpus.
Series make_series(const ProbedTarget& probed, const Settings& message, std::uint64_t threads,
                   std::uint64_t depth, const CpuList& chosen_cpus, const std::string& label);

std::vector<Cipher> parse_ciphers(const std::vector<std::string>& options);
std::vector<Direction> parse_directions(const std::vector<std::string>& options);

// Probes them. Refuses a setting for a backend that was not selected.
std::vector<ProbedTarget> resolve_targets(const std::vector<SelectedTarget>& selected,
                                          const Assignments& assignments);

}  // namespace aesbench
