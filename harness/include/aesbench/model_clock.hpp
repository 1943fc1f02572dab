// The time of a modelled host, for a model whose device works while that host goes on.
#pragma once

#include <algorithm>
#include <set>

namespace aesbench {

// The model moves it on in each call, by what that call would take. Times are in seconds.
class ModelClock {
 public:
  // For the model.

  double now() const { return now_; }
  void spend(double seconds) { wait_until(now_ + seconds); }
  void wait_until(double time) {
    now_ = std::max(now_, time);
    events_.erase(events_.begin(), events_.upper_bound(now_));
  }

  // At that time the device finishes something, so a host that polls it may find work to do.
  void expect(double time) {
    if (time > now_) events_.insert(time);
  }

  // With nothing in flight, sets now() to 0. Equal bursts then cost the same to the last digit.
  void restart() {
    before_restart_ += now_;
    now_ = 0;
    events_.clear();
  }

  // For the harness.

  double elapsed() const { return before_restart_ + now_; }

  // Stops early, and returns false, if the device finishes something meanwhile.
  bool idle_for(double seconds) {
    const bool is_undisturbed = events_.empty() || *events_.begin() >= now_ + seconds;
    wait_until(is_undisturbed ? now_ + seconds : *events_.begin());
    return is_undisturbed;
  }

 private:
  double before_restart_ = 0;
  double now_ = 0;
  std::set<double> events_;
};

}  // namespace aesbench
