#include "queue/polling_loop.hpp"

#include <algorithm>
#include <utility>

#include "aesbench/sign_of_life.hpp"

namespace aesbench {

PollingLoop::PollingLoop(Feed& feed, Arrivals arrivals, const Clock* clock)
    : feed_(feed),
      arrivals_(std::move(arrivals)),
      clock_(clock),
      model_clock_(clock == nullptr ? feed.overlapping_clock() : nullptr),
      costs_(clock == nullptr ? feed.depth() : 0) {}

void PollingLoop::serve(Pass& pass, std::uint64_t passes) {
  const std::uint64_t messages = pass.messages().size();
  const std::uint64_t all_messages = submitted_ + passes * messages;
  if (clock_ != nullptr) origin_ = clock_->wall() - now_;
  if (model_clock_ != nullptr) origin_ = model_clock_->elapsed() - now_;

  while (completed_ < all_messages) {
    const bool may_submit = submitted_ < all_messages && in_flight_.size() < feed_.depth();
    const std::size_t most = may_submit ? room(pass) : 0;
    if (!in_flight_.empty() && (most == 0 || feed_.context().is_ready())) {
      complete_the_oldest(pass);
    } else if (arrivals_.next_time() <= now_) {
      submit_the_arrived(pass, most);
    } else if (in_flight_.empty()) {
      idle_until_next_arrival();
    } else if (model_clock_ != nullptr) {
      idle_on_model_clock();
    } else {
      read_clock();
    }
  }
}

// The most messages that the next burst may have. It ends with the pass, or with a disk's request,
// and no message is in flight twice.
std::size_t PollingLoop::room(const Pass& pass) const {
  const PassShape& shape = pass.shape();
  const std::size_t not_in_flight = shape.messages.size() - (submitted_ - completed_);
  const std::size_t end =
      shape.burst_starts.empty() ? shape.messages.size() : shape.start_of_burst(next_request_ + 1);
  return std::min({shape.burst, not_in_flight, end - arrivals_.next_message()});
}

void PollingLoop::submit_the_arrived(Pass& pass, std::size_t room) {
  const PassShape& shape = pass.shape();
  const std::size_t first = arrivals_.next_message();
  const auto arrived = arrivals_.take(now_, room);
  const std::size_t end = first + arrived.size();
  submitted_ += arrived.size();
  if (arrivals_.next_time() > now_) submitted_when_last_empty_ = submitted_;
  if (!shape.burst_starts.empty() && end == shape.start_of_burst(next_request_ + 1)) {
    next_request_ = (next_request_ + 1) % shape.bursts();
  }

  Burst burst = pass.burst_between(first, end);
  if (clock_ == nullptr) burst.cost = &(costs_[bursts_ % costs_.size()] = {});
  ++bursts_;
  feed_.submit(pass, burst);
  in_flight_.push_back({first, arrived, burst.cost});
  if (model_clock_ != nullptr) read_clock();
}

void PollingLoop::complete_the_oldest(Pass& pass) {
  const InFlight oldest = in_flight_.front();
  const std::size_t end = oldest.first + oldest.arrivals.size();
  feed_.context().wait();
  in_flight_.pop_front();
  read_clock();
  try {
    if (pass.checks_tags() && !all_authentic(pass.burst_between(oldest.first, end).authentic)) {
      throw WrongOutput("rejected a valid tag");
    }
    if (oldest.cost != nullptr) {
      pass.check_messages(oldest.first, end);
      if (!(oldest.cost->seconds > 0))
        throw DeviceError("the model did not say how long a burst took");
      if (model_clock_ == nullptr) now_ += *oldest.cost->seconds;
      model_costs_.add(*oldest.cost);
    }
  } catch (...) {
    // The others still point into the pass.
    for (; !in_flight_.empty(); in_flight_.pop_front()) feed_.context().wait();
    throw;
  }
  latencies_.add(oldest.arrivals, now_);
  completed_ += oldest.arrivals.size();
  if (lags_.empty() || completed_ > lags_.back().messages + lags_.back().messages / 10) note_lag();
  give_sign_of_life();
}

void PollingLoop::note_lag() { lags_.push_back({completed_, now_ - arrivals_.next_time()}); }

void PollingLoop::idle_until_next_arrival() {
  const double before = now_;
  if (model_clock_ != nullptr) {
    idle_on_model_clock();
  } else if (clock_ == nullptr) {
    now_ = arrivals_.next_time();
  } else {
    // A second at a time, so that a long pause in a capture is not taken for a hang.
    const double until = std::min(arrivals_.next_time(), now_ + 1);
    now_ = std::max(until, clock_->spin_until(origin_ + until) - origin_);
    give_sign_of_life();
  }
  idle_seconds_ += now_ - before;
}

// Until the next arrival, or until the device has finished something.
void PollingLoop::idle_on_model_clock() {
  read_clock();  // a poll may have started a launch
  const double arrival = arrivals_.next_time();
  if (arrival <= now_) return;
  if (model_clock_->idle_for(arrival - now_)) now_ = arrival;
  read_clock();
}

void PollingLoop::read_clock() {
  if (model_clock_ != nullptr) now_ = std::max(now_, model_clock_->elapsed() - origin_);
  if (clock_ != nullptr) now_ = clock_->wall() - origin_;
}

bool PollingLoop::is_saturated() const {
  const std::uint64_t half = submitted_ / 2;
  if (submitted_when_last_empty_ > half) return false;
  const auto later = std::ranges::upper_bound(lags_, half, {}, &Lag::messages);
  const double lag_at_half = later == lags_.begin() ? 0 : std::prev(later)->seconds;
  return now_ - arrivals_.next_time() > lag_at_half;
}

}  // namespace aesbench
