#pragma once

#include <vector>

#include "measure/bench.hpp"
#include "measure/conditions.hpp"
#include "pass/feed.hpp"

namespace aesbench {

// A pass for each thread. Cases that take turns share them.
using Passes = std::vector<Pass>;

// A case under a real clock, advanced one repetition at a time. Every method may throw.
class ClockedCase {
 public:
  // Opens the keys for each thread.
  ClockedCase(const Case& what, Bench& bench);
  ClockedCase(const ClockedCase&) = delete;
  ClockedCase& operator=(const ClockedCase&) = delete;
  virtual ~ClockedCase() = default;

  // Makes buffers that suit this case's device. They may not outlive it.
  Passes make_passes(Reference reference) const;

  // Until there are --repetitions samples, or --max-time is spent.
  bool wants_more() const;

  void repeat(Passes& passes);
  Outcome outcome() const;

 protected:
  // Runs one repetition, checks its output, and adds to `pass_seconds_`.
  virtual void take_sample(Passes& passes) = 0;
  virtual void after_last_sample(Passes&) {}
  virtual void add_figures(Outcome& outcome) const = 0;

  Case case_;
  Bench& bench_;
  const MeasureOptions& options_;
  const Clock& clock_;
  std::vector<Feed> feeds_;           // one for each thread
  std::vector<double> pass_seconds_;  // one for each repetition so far
  Conditions conditions_;

 private:
  std::vector<SeededKeys> keys_;
  double setup_seconds_ = 0;
  double spent_seconds_ = 0;
  bool restores_input_ = false;
};

}  // namespace aesbench
