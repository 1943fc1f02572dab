// `capacity` is a search for each library, and then a ranking of their answers.
#pragma once

#include <deque>
#include <functional>
#include <set>

#include "capacity/findings.hpp"
#include "plan/real_hardware.hpp"
#include "results/row.hpp"

namespace aesbench::capacity {

struct Listener {
  std::function<void(std::size_t done, const Case&)> stepping;
  std::function<void(const ResultRow&, const Case&)> finished;
};

class Study {
 public:
  // Throws InputError, before any work.
  Study(const Backends& backends, const PlanOptions& options, const MeasureOptions& measure,
        std::optional<double> p99, const Clock& clock);

  const std::vector<std::string>& reasons_for_absence() const {
    return choice_.reasons_for_absence;
  }
  // What the listener's `done` counts up to.
  std::size_t steps() const { return libraries_.size() + 1; }
  const Findings& findings() const { return findings_; }

  void run(Listener listener);

 private:
  void search_library(Trials& library);
  void leave_out(const Trials& library, const Trial& cause);
  void trace_curve(Trials& library, const Answer& answer);
  void record_trials(const Trials& library, std::size_t first, const Trial* held_back);
  void record_answers();
  std::string name_of(const Case& need) const;

  const Clock& clock_;
  HardwareChoice choice_;
  Plan plan_;
  std::deque<Trials> libraries_;
  Listener listener_;
  std::set<std::string> cases_with_a_row_;
  std::size_t done_ = 0;
  Findings findings_;
};

}  // namespace aesbench::capacity
