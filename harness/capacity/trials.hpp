// One library's side of the search: each of its questions becomes an ordinary case.
#pragma once

#include <deque>

#include "capacity/search.hpp"
#include "measure/sweep.hpp"

namespace aesbench::capacity {

// A case that has run. `what` points into the rest, so a trial stays where it was made.
struct Trial {
  Series series;
  Load load;
  Case what = {};
  Outcome outcome = {};
  bool is_superseded = false;  // by a later run of the same case
  bool was_raised = false;     // its load was too low to time
};

class Trials final : public Library {
 public:
  // `need` is the library's case in a plan of the whole need: one thread under all of the load.
  // Of the options, it heeds the bursts, depths, messages and CPUs. Throws InputError.
  Trials(const Case& need, const PlanOptions& options, const MeasureOptions& measure,
         const Clock& clock, std::function<void(const Case&)> stepping);

  Limits limits(std::optional<double> p99) const;
  void allow_seconds(double seconds) { deadline_ = clock_.wall() + seconds; }

  double saturated_rate(Shape shape, unsigned threads) override;
  Response under_load(Shape shape, unsigned threads, double rate, Length length) override;
  bool is_out_of_time() const override { return clock_.wall() > deadline_; }

  const Case& need() const { return need_; }
  const std::deque<Trial>& all() const { return trials_; }

 private:
  std::vector<Shape> shapes_to_search(const PlanOptions& options) const;
  Load load_of(Shape shape) const;
  double needed_messages_per_second(const Load& load) const;
  const Trial& run(Load load, Shape shape, unsigned threads, MeasureOptions measure);

  Case need_;
  Offer offer_;
  bool has_given_pass_;
  MeasureOptions measure_;
  const Clock& clock_;
  std::function<void(const Case&)> stepping_;
  std::vector<Shape> shapes_;
  unsigned most_threads_ = 1;
  double deadline_ = 0;
  double fastest_thread_ = 0;  // in messages a second
  std::deque<Trial> trials_;
};

}  // namespace aesbench::capacity
