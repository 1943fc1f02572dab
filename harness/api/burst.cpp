#include "aesbench/burst.hpp"

#include <cmath>

namespace aesbench {
namespace {

class OneByOne final : public BurstContext {
 public:
  OneByOne(std::vector<std::unique_ptr<Context>> contexts, Cipher cipher,
           std::size_t prefetch_bytes)
      : contexts_(std::move(contexts)),
        streams_(cipher.streams()),
        prefetch_bytes_(prefetch_bytes) {}

  void submit(const Burst& burst) override {
    if (burst.cost != nullptr) return profile(burst);
    for (std::size_t i = 0; i < burst.messages.size(); ++i) {
      const auto& [message, key] = burst.messages[i];
      Context& context = *contexts_[key];
      prefetch_next(burst, i, prefetch_bytes_);
      if (streams_) {
        if (!burst.continues) context.start(iv_block(message));
        context.process(message.in, message.out, message.bytes);
      } else {
        give_verdict(burst, i, context.process_whole(message));
      }
    }
  }

  void repeat(Burst burst, std::uint64_t times, bool chains) override {
    const Message message = burst.messages[0].message;
    Context& context = *contexts_[burst.messages[0].key];
    const Block iv = iv_block(message);
    if (chains) {
      if (!burst.continues) context.start(iv);
      context.process_repeatedly(message.in, message.out, message.bytes, times);
    } else if (streams_) {
      for (; times > 0; --times) {
        context.start(iv);
        context.process(message.in, message.out, message.bytes);
      }
    } else {
      while (times > 0 && context.process_whole(message)) --times;
      give_verdict(burst, 0, times == 0);
    }
  }

  void rekey(Bytes key) override { contexts_[0]->rekey(key); }
  Buffer allocate(std::size_t bytes) override { return contexts_[0]->allocate(bytes); }
  std::optional<Budget> budget() const override { return contexts_[0]->budget(); }

 private:
  [[gnu::noinline]] void profile(const Burst& burst) {
    CostSum costs;
    for (std::size_t i = 0; i < burst.messages.size(); ++i) {
      const auto& [message, key] = burst.messages[i];
      Context& context = *contexts_[key];
      Cost cost;
      if (streams_) {
        if (!burst.continues) context.start(iv_block(message));
        cost = context.profile(message.in, message.out, message.bytes);
      } else {
        give_verdict(burst, i, context.profile_whole(message, cost));
      }
      costs.add(cost);
    }
    *burst.cost = costs.total();
    if (auto& setup = burst.cost->setup_seconds) *setup *= static_cast<double>(contexts_.size());
  }

  std::vector<std::unique_ptr<Context>> contexts_;
  bool streams_;
  std::size_t prefetch_bytes_;
};

}  // namespace

std::unique_ptr<BurstContext> one_by_one(std::vector<std::unique_ptr<Context>> contexts,
                                         Cipher cipher, std::size_t prefetch_bytes) {
  return std::make_unique<OneByOne>(std::move(contexts), cipher, prefetch_bytes);
}

void BurstContext::repeat(Burst burst, std::uint64_t times, bool chains) {
  for (; times > 0; --times) {
    run(burst);
    if (burst.authentic[0] == 0) return;
    burst.continues = chains;
  }
}

Cost BurstContext::observe(const std::function<void()>& pass) {
  pass();
  return {};
}

Buffer BurstContext::allocate(std::size_t) { return nullptr; }

std::optional<Budget> BurstContext::budget() const { return std::nullopt; }

void CostSum::add(const Cost& cost, double times) {
  if (calls_ == 0) {
    sum_ = {.kernel_seconds = 0,
            .cycles = 0,
            .clock_hz = cost.clock_hz,
            .seconds = 0,
            .cpu_seconds = 0,
            .setup_seconds = cost.setup_seconds,
            .host_copies = cost.host_copies};
  }
  calls_ += times;
  for (const auto time : {&Cost::seconds, &Cost::kernel_seconds, &Cost::cpu_seconds}) {
    if (!(cost.*time)) sum_.*time = std::nullopt;
    if (sum_.*time) *(sum_.*time) += times * *(cost.*time);
  }
  for (const auto part : {&Cost::launch_seconds, &Cost::copy_seconds, &Cost::host_seconds}) {
    if (cost.*part) sum_.*part = (sum_.*part).value_or(0) + times * *(cost.*part);
  }
  if (cost.throttled) sum_.throttled = sum_.throttled.value_or(0) | *cost.throttled;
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

}  // namespace aesbench
