// One thread under an offered load. It takes the messages that have arrived, up to a burst, and
// never waits for a burst to fill.
#pragma once

#include <deque>
#include <vector>

#include "measure/clock.hpp"
#include "pass/feed.hpp"
#include "queue/arrivals.hpp"
#include "queue/latencies.hpp"

namespace aesbench {

// The loop has a time of its own, which stands still between calls of serve(). So a queue that one
// call leaves is still there for the next, and the work in between is nobody's latency.
class PollingLoop {
 public:
  // Without a clock, the backend is a model: time moves by its own clock, or else by what each
  // burst cost. Each burst is then checked as it completes.
  PollingLoop(Feed& feed, Arrivals arrivals, const Clock* clock);

  // Returns when all the messages of so many passes are complete. It may throw.
  void serve(Pass& pass, std::uint64_t passes);

  // Each is from a message's scheduled arrival to its completion.
  Latencies& latencies() { return latencies_; }

  double seconds() const { return now_; }
  double idle_seconds() const { return idle_seconds_; }
  std::uint64_t bursts() const { return bursts_; }
  std::uint64_t messages() const { return submitted_; }
  const CostSum& model_costs() const { return model_costs_; }

  // The queue was never empty in the second half of the messages, and it grew meanwhile. So one
  // stall, from which the loop is recovering, does not count.
  bool is_saturated() const;

 private:
  struct InFlight {
    std::size_t first = 0;
    std::span<const double> arrivals;
    Cost* cost = nullptr;
  };
  // How far the loop was behind, after so many messages.
  struct Lag {
    std::uint64_t messages = 0;
    double seconds = 0;
  };

  std::size_t room(const Pass& pass) const;
  void submit_the_arrived(Pass& pass, std::size_t room);
  void complete_the_oldest(Pass& pass);
  void idle_until_next_arrival();
  void idle_on_model_clock();
  void note_lag();
  void read_clock();

  Feed& feed_;
  Arrivals arrivals_;
  const Clock* clock_;
  ModelClock* model_clock_;

  double now_ = 0;
  double origin_ = 0;             // the clock's reading, less now_
  std::size_t next_request_ = 0;  // of a disk trace: the one that holds the next message
  std::deque<InFlight> in_flight_;
  std::vector<Cost> costs_;  // a ring, for a model's bursts in flight

  std::uint64_t submitted_ = 0;
  std::uint64_t completed_ = 0;
  std::uint64_t bursts_ = 0;
  std::uint64_t submitted_when_last_empty_ = 0;
  std::vector<Lag> lags_;  // each a tenth further on than the last, so that they stay few
  double idle_seconds_ = 0;
  Latencies latencies_;
  CostSum model_costs_;
};

}  // namespace aesbench
