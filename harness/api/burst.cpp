#include "aesbench/burst.hpp"

#include <cmath>

#include "api/cost_times.hpp"

namespace aesbench {
namespace {

// The default way to take a burst: a context for each key, and the messages one by one.
class OneByOne final : public BurstContext {
 public:
  OneByOne(const Backend& backend, const Request& request, std::span<const Bytes> keys)
      : cipher_(request.cipher) {
    contexts_.reserve(keys.size());
    for (const Bytes key : keys) contexts_.push_back(backend.open(request, key));
  }

  bool process(const Burst& burst) override {
    const Cipher cipher = cipher_;
    const std::unique_ptr<Context>* const contexts = contexts_.data();
    std::uint8_t* verdict = burst.authentic.data();
    bool all_authentic = true;
    for (const auto& [message, key] : burst.messages) {
      const bool authentic = process_message(*contexts[key], cipher, message);
      *verdict++ = authentic;
      all_authentic &= authentic;
    }
    return all_authentic;
  }

  Cost profile(const Burst& burst) override {
    CostSum costs;
    for (std::size_t i = 0; i < burst.messages.size(); ++i) {
      const auto& [message, key] = burst.messages[i];
      burst.authentic[i] = profile_message(*contexts_[key], cipher_, message, costs);
    }
    Cost cost = costs.total();
    if (cost.setup_seconds) *cost.setup_seconds *= static_cast<double>(contexts_.size());
    return cost;
  }

  Buffer allocate(std::size_t bytes) override { return contexts_[0]->allocate(bytes); }
  std::optional<Budget> budget() const override { return contexts_[0]->budget(); }

 private:
  Cipher cipher_;
  std::vector<std::unique_ptr<Context>> contexts_;
};

}  // namespace

Cost BurstContext::profile(const Burst& burst) {
  process(burst);
  return {};
}

Buffer BurstContext::allocate(std::size_t) { return nullptr; }

std::optional<Budget> BurstContext::budget() const { return std::nullopt; }

std::unique_ptr<BurstContext> Backend::open_bursts(const Request& request,
                                                   std::span<const Bytes> keys) const {
  return std::make_unique<OneByOne>(*this, request, keys);
}

void CostSum::add(const Cost& cost, double times) {
  if (calls_ == 0) {
    sum_ = {.cycles = 0, .clock_hz = cost.clock_hz, .setup_seconds = cost.setup_seconds};
    for (const auto time : work_times) sum_.*time = 0;
  }
  calls_ += times;
  for (const auto time : work_times) {
    if (!(cost.*time)) sum_.*time = std::nullopt;
    if (sum_.*time) *(sum_.*time) += times * *(cost.*time);
  }
  if (!cost.cycles) sum_.cycles = std::nullopt;
  cycles_ += times * static_cast<double>(cost.cycles.value_or(0));
  if (sum_.note.empty()) sum_.note = cost.note;

  for (const Counter& counter : cost.counters) {
    std::size_t at = 0;
    while (at < sum_.counters.size() && sum_.counters[at].name != counter.name) ++at;
    if (at == sum_.counters.size()) {
      sum_.counters.push_back({counter.name, 0, counter.kind});
      calls_of_counter_.push_back(0);
    }
    calls_of_counter_[at] += times;
    double& value = sum_.counters[at].value;
    if (counter.kind == Counter::Kind::total) {
      value += times * counter.value;
    } else {
      // A running mean, so that a level that never moves stays exact.
      value += (counter.value - value) * (times / calls_of_counter_[at]);
    }
  }
}

Cost CostSum::total() const {
  Cost cost = sum_;
  if (cost.cycles) cost.cycles = static_cast<std::uint64_t>(std::round(cycles_));
  return cost;
}

bool profile_message(Context& context, Cipher cipher, const Message& message, CostSum& costs) {
  // Looks like a context to process_message(), and profiles each call.
  struct Profiler {
    void start(const Block& iv) { context.start(iv); }
    void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) {
      cost = context.profile(in, out, bytes);
    }
    bool process_whole(const Message& whole) { return context.profile_whole(whole, cost); }

    Context& context;
    Cost cost = {};
  } profiler{context};
  const bool authentic = process_message(profiler, cipher, message);
  costs.add(profiler.cost);
  return authentic;
}

}  // namespace aesbench
