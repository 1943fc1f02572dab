// Joins the bursts that wait into one batch, so that they share a launch. The device's own context
// takes each batch as a burst, and overlaps the work on one with the copies of the next.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "aesbench/burst.hpp"

namespace aesbench::common {

struct Joining {
  // A batch starts when it has so many bursts or messages. It starts sooner if the caller waits for
  // it, or polls while the device has nothing to do.
  std::size_t bursts = 1;
  std::size_t messages = SIZE_MAX;
  // What a call costs a model's host. The device's context charges for one call in each batch.
  double call_seconds = 0;
};

// The device works on one half of the bursts in flight while the host deals with the other.
constexpr std::size_t half_of(std::size_t depth) { return (depth + 1) / 2; }

class JoinedBursts final : public BurstContext {
 public:
  JoinedBursts(std::unique_ptr<BurstContext> device, const Joining& joining)
      : joining_(joining), device_(std::move(device)) {}

  void submit(const Burst& burst) override {
    if (is_gathering() && !fits(batches_.back(), burst)) start_newest();
    if (is_gathering()) {
      if (ModelClock* clock = model_clock()) clock->spend(joining_.call_seconds);
    } else {
      batches_.emplace_back();
    }
    Batch& batch = batches_.back();
    batch.bursts.push_back(burst);
    batch.messages.insert(batch.messages.end(), burst.messages.begin(), burst.messages.end());
    if (batch.bursts.size() >= joining_.bursts || batch.messages.size() >= joining_.messages) {
      start_newest();
    }
  }

  void wait() override {
    Batch& oldest = batches_.front();
    if (oldest.state == State::gathering) start_newest();
    if (oldest.state == State::started) finish(oldest);
    if (++oldest.handed_back == oldest.bursts.size()) batches_.pop_front();
  }

  bool is_ready() override {
    if (is_gathering() && started_ == 0) start_newest();
    return batches_.front().state == State::finished ||
           or_drop_all([&] { return device_->is_ready(); });
  }

  Cost observe(const std::function<void()>& pass) override { return device_->observe(pass); }
  Buffer allocate(std::size_t bytes) override { return device_->allocate(bytes); }
  std::optional<Budget> budget() const override { return device_->budget(); }
  ModelClock* model_clock() override { return device_->model_clock(); }

 private:
  enum class State : std::uint8_t { gathering, started, finished };

  struct Batch {
    State state = State::gathering;
    std::vector<Burst> bursts;
    std::vector<KeyedMessage> messages;
    std::vector<std::uint8_t> authentic;
    Cost cost;
    std::size_t handed_back = 0;
  };

  bool is_gathering() const {
    return !batches_.empty() && batches_.back().state == State::gathering;
  }

  static bool wants_cost(const Batch& batch) { return batch.bursts[0].cost != nullptr; }

  bool fits(const Batch& batch, const Burst& burst) const {
    return batch.messages.size() + burst.messages.size() <= joining_.messages &&
           wants_cost(batch) == (burst.cost != nullptr);
  }

  // A call that throws leaves nothing in flight, on the device or here.
  template <typename Call>
  auto or_drop_all(Call call) -> decltype(call()) {
    try {
      return call();
    } catch (...) {
      batches_.clear();
      started_ = 0;
      throw;
    }
  }

  void start_newest() {
    Batch& batch = batches_.back();
    batch.state = State::started;
    batch.authentic.assign(batch.messages.size(), 1);
    ++started_;
    or_drop_all([&] {
      device_->submit({batch.messages, batch.authentic, wants_cost(batch) ? &batch.cost : nullptr});
    });
  }

  void finish(Batch& batch) {
    or_drop_all([&] { device_->wait(); });
    batch.state = State::finished;
    --started_;
    auto verdict = batch.authentic.begin();
    for (const Burst& burst : batch.bursts) {
      for (std::size_t i = 0; i < burst.messages.size(); ++i) burst.authentic[i] = *verdict++;
    }
    if (wants_cost(batch)) share_cost(batch);
  }

  // The first burst bears the batch's cost, and each of the others its own call.
  void share_cost(const Batch& batch) const {
    Cost call = batch.cost;
    for (const auto time : {&Cost::kernel_seconds, &Cost::launch_seconds, &Cost::copy_seconds}) {
      if (call.*time) call.*time = 0;
    }
    for (const auto time : {&Cost::cpu_seconds, &Cost::host_seconds}) {
      if (call.*time) call.*time = joining_.call_seconds;
    }
    if (call.cycles) call.cycles = 0;
    for (Counter& counter : call.counters) {
      if (counter.kind == Counter::Kind::total) counter.value = 0;
    }
    for (const Burst& burst : batch.bursts) *burst.cost = call;
    *batch.bursts[0].cost = batch.cost;
  }

  Joining joining_;
  std::deque<Batch> batches_;  // oldest first
  std::size_t started_ = 0;
  std::unique_ptr<BurstContext> device_;  // last, so that its work ends before the batches go
};

// At depth 1, and wherever a batch would be one burst, there is nothing to join.
inline std::unique_ptr<BurstContext> join_bursts(std::unique_ptr<BurstContext> device,
                                                 const Joining& joining) {
  if (joining.bursts == 1) return device;
  return std::make_unique<JoinedBursts>(std::move(device), joining);
}

}  // namespace aesbench::common
