#pragma once

#include <vector>

#include "measure/outcome.hpp"
#include "measure/together.hpp"

namespace aesbench {

// Watches for what makes a timed case's figures less than the machine's own, and says it in the
// row.
class Conditions {
 public:
  // `throttle_flags` are a Pi's, before the case and after each repetition.
  Conditions(const Case& what, std::optional<std::uint32_t> throttle_flags);
  void observe(const Elapsed& repetition, std::optional<std::uint32_t> throttle_flags);

  void report(Outcome& outcome) const;

 private:
  void report_cpus(Outcome& outcome) const;
  void report_waiting(Outcome& outcome) const;
  void report_throttling(Outcome& outcome) const;

  unsigned threads_;
  bool runs_in_caller_;
  std::vector<double> waiting_shares_;
  std::optional<std::uint32_t> flags_before_;
  std::uint32_t flags_seen_ = 0;
};

}  // namespace aesbench
