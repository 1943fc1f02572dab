// One context for each way in that a plug-in may have: `process`, `process_burst` and
// `submit_burst`.
#include "plugin/contexts.hpp"

#include <algorithm>
#include <deque>

#include "aesbench/chain.hpp"
#include "plugin/key_states.hpp"

namespace aesbench::plugin {
namespace {

// As plugin.h promises.
constexpr std::size_t max_messages_in_a_call = 1 << 16;

void zero_forgeries(const Burst& burst) {
  for (std::size_t i = 0; i < burst.messages.size(); ++i)
    give_verdict(burst, i, burst.authentic[i] != 0);
}

class SingleCalls final : public BurstContext {
 public:
  SingleCalls(const Library& library, const Request& request, std::span<const Bytes> keys)
      : states_(library, request, keys), chain_(request.cipher.mode, request.direction) {}

  void submit(const Burst& burst) override {
    std::optional<CostSum> costs;
    if (burst.cost != nullptr) costs.emplace();
    for (std::size_t i = 0; i < burst.messages.size(); ++i) {
      const auto& [message, key] = burst.messages[i];
      give_verdict(burst, i, states_.process(key, message));
      if (costs) costs->add(states_.last_cost(key));
    }
    if (costs) *burst.cost = costs->total();
  }

  void repeat(Burst burst, std::uint64_t times, bool chains) override {
    const Message message = burst.messages[0].message;
    const std::uint32_t key = burst.messages[0].key;
    if (!chains) {
      while (times > 0 && states_.process(key, message)) --times;
      return give_verdict(burst, 0, times == 0);
    }
    // A plug-in keeps no chain, so it gets the IV that this one has reached.
    const auto process = [&](const Chunk& all) {
      states_.process(key,
                      {Bytes(all.iv).first(message.iv.size()), {}, all.in, all.out, all.bytes, {}});
    };
    chain_.start(iv_block(message));
    for (; times > 0; --times) {
      chain_.for_each_chunk(message.in, message.out, message.bytes, message.bytes, process);
    }
  }

  void rekey(Bytes key) override { states_.replace_key(key); }

 private:
  KeyStates states_;
  Chain chain_;
};

// The arguments of one call that takes a burst.
class Call {
 public:
  // Takes as many of the burst's messages as one call may, from `first` on.
  void fill(KeyStates& states, const Burst& burst, std::size_t first) {
    const std::size_t count = std::min(max_messages_in_a_call, burst.messages.size() - first);
    messages_.resize(count);
    states_.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      messages_[i] = states.translate(burst.messages[first + i].message);
      states_[i] = states.state(burst.messages[first + i].key);
    }
    first_key_ = burst.messages[first].key;
    authentic_ = &burst.authentic[first];
    std::fill_n(authentic_, count, 1);
  }

  int make(decltype(aesbench_plugin.process_burst) function) const {
    return function(states_.data(), messages_.data(), authentic_, messages_.size());
  }
  std::uint32_t first_key() const { return first_key_; }

 private:
  std::vector<void*> states_;
  std::vector<aesbench_message> messages_;
  std::uint8_t* authentic_ = nullptr;
  std::uint32_t first_key_ = 0;
};

class BurstCalls final : public BurstContext {
 public:
  BurstCalls(const Library& library, const Request& request, std::span<const Bytes> keys)
      : library_(library), states_(library, request, keys) {}

  void submit(const Burst& burst) override {
    std::optional<CostSum> costs;
    if (burst.cost != nullptr) costs.emplace();
    for (std::size_t first = 0; first < burst.messages.size(); first += max_messages_in_a_call) {
      call_.fill(states_, burst, first);
      library_.require_ok("process_burst", call_.make(library_.calls.process_burst));
      if (costs) costs->add(states_.last_cost(call_.first_key()));
    }
    if (costs) *burst.cost = costs->total();
    if (states_.checks_tags()) zero_forgeries(burst);
  }

  void rekey(Bytes key) override { states_.replace_key(key); }

 private:
  const Library& library_;
  KeyStates states_;
  Call call_;
};

class CallsInFlight final : public BurstContext {
 public:
  CallsInFlight(const Library& library, const Request& request, std::span<const Bytes> keys)
      : library_(library), states_(library, request, keys) {}

  void submit(const Burst& burst) override {
    for (std::size_t first = 0; first < burst.messages.size(); first += max_messages_in_a_call) {
      if (spare_.empty()) spare_.emplace_back();
      spare_.back().fill(states_, burst, first);
      const int status = spare_.back().make(library_.calls.submit_burst);
      if (status != AESBENCH_OK) abandon();
      library_.require_ok("submit_burst", status);
      calls_.push_back(std::move(spare_.back()));  // its arrays stay where they are
      spare_.pop_back();
    }
    bursts_.push_back(burst);
  }

  void wait() override {
    try {
      finish(bursts_.front());
    } catch (...) {
      abandon();
      throw;
    }
    bursts_.pop_front();
  }

 private:
  void finish(const Burst& burst) {
    CostSum costs;
    for (std::size_t first = 0; first < burst.messages.size(); first += max_messages_in_a_call) {
      const Call& call = spare_.emplace_back(std::move(calls_.front()));
      calls_.pop_front();
      library_.require_ok("wait_burst", call.make(library_.calls.wait_burst));
      if (burst.cost != nullptr) costs.add(states_.last_cost(call.first_key()));
    }
    if (burst.cost != nullptr) *burst.cost = costs.total();
    if (states_.checks_tags()) zero_forgeries(burst);
  }

  // After a failure. No call may outlive the caller's buffers.
  void abandon() {
    for (const Call& call : calls_) call.make(library_.calls.wait_burst);
    calls_.clear();
    bursts_.clear();
  }

  const Library& library_;
  KeyStates states_;
  std::deque<Burst> bursts_;  // in flight, oldest first
  std::deque<Call> calls_;    // of those
  std::vector<Call> spare_;
};

}  // namespace

std::unique_ptr<BurstContext> open_context(const Library& library, const Request& request,
                                           std::span<const Bytes> keys) {
  if (library.overlaps()) return std::make_unique<CallsInFlight>(library, request, keys);
  if (library.calls.process_burst == nullptr || request.demand.is_lone()) {
    return std::make_unique<SingleCalls>(library, request, keys);
  }
  return std::make_unique<BurstCalls>(library, request, keys);
}

}  // namespace aesbench::plugin
