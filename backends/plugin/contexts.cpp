#include "plugin/contexts.hpp"

#include <algorithm>

#include "common/chain.hpp"
#include "plugin/key_states.hpp"

namespace aesbench::plugin {
namespace {

// As plugin.h promises. It bounds the memory that a burst's translation takes.
constexpr std::size_t max_messages_in_a_call = 1 << 16;

// A plug-in takes whole messages, so each piece of a stream is one, from the IV that it has
// reached.
class OneKey final : public Context {
 public:
  OneKey(const Library& library, const Request& request, Bytes key)
      : states_(library, request, {&key, 1}),
        chain_(request.cipher.mode, request.direction),
        iv_bytes_(request.cipher.iv_bytes()) {}

  void start(const Block& iv) override { chain_.start(iv); }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    chain_.for_each_chunk(in, out, bytes, bytes, [&](const common::Chunk& chunk) {
      states_.process(0, {Bytes(chunk.iv).first(iv_bytes_), {}, in, out, bytes, {}});
    });
  }

  void process_repeatedly(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes,
                          std::uint64_t times) override {
    for (; times > 0; --times) process(in, out, bytes);
  }

  Cost profile(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    process(in, out, bytes);
    return states_.last_cost(0);
  }

  bool process_whole(const Message& message) override { return states_.process(0, message); }

  bool profile_whole(const Message& message, Cost& cost) override {
    const bool authentic = process_whole(message);
    cost = states_.last_cost(0);
    return authentic;
  }

  void rekey(Bytes key) override { states_.replace_key(key); }

 private:
  KeyStates states_;
  common::Chain chain_;
  std::size_t iv_bytes_;
};

class ManyKeys final : public BurstContext {
 public:
  ManyKeys(const Library& library, const Request& request, std::span<const Bytes> keys)
      : states_(library, request, keys) {}

  bool process(const Burst& burst) override { return run(burst, nullptr); }

  Cost profile(const Burst& burst) override {
    CostSum costs;
    run(burst, &costs);
    return costs.total();
  }

 private:
  bool run(const Burst& burst, CostSum* costs) {
    if (states_.library().calls.process_burst == nullptr) {
      run_one_by_one(burst, costs);
    } else {
      run_in_bursts(burst, costs);
    }
    return !states_.checks_tags() || zero_forgeries(burst);
  }

  void run_one_by_one(const Burst& burst, CostSum* costs) {
    for (std::size_t i = 0; i < burst.messages.size(); ++i) {
      const auto& [message, key] = burst.messages[i];
      burst.authentic[i] = states_.process(key, message);
      if (costs != nullptr) costs->add(states_.last_cost(key));
    }
  }

  void run_in_bursts(const Burst& burst, CostSum* costs) {
    std::ranges::fill(burst.authentic, 1);
    for (std::size_t first = 0; first < burst.messages.size(); first += max_messages_in_a_call) {
      const std::size_t count = std::min(max_messages_in_a_call, burst.messages.size() - first);
      call_with(burst.messages.subspan(first, count), &burst.authentic[first]);
      if (costs != nullptr) costs->add(states_.last_cost(burst.messages[first].key));
    }
  }

  void call_with(std::span<const KeyedMessage> messages, std::uint8_t* authentic) {
    translated_.resize(messages.size());
    state_of_message_.resize(messages.size());
    for (std::size_t i = 0; i < messages.size(); ++i) {
      translated_[i] = states_.translate(messages[i].message);
      state_of_message_[i] = states_.state(messages[i].key);
    }
    const Library& library = states_.library();
    library.require_ok("process_burst",
                       library.calls.process_burst(state_of_message_.data(), translated_.data(),
                                                   authentic, messages.size()));
  }

  // Returns whether there were none.
  static bool zero_forgeries(const Burst& burst) {
    bool all_authentic = true;
    for (std::size_t i = 0; i < burst.messages.size(); ++i) {
      if (burst.authentic[i] != 0) continue;
      const Message& forged = burst.messages[i].message;
      std::fill_n(forged.out, forged.bytes, 0);
      all_authentic = false;
    }
    return all_authentic;
  }

  KeyStates states_;
  std::vector<aesbench_message> translated_;
  std::vector<void*> state_of_message_;
};

}  // namespace

std::unique_ptr<Context> open_one_key(const Library& library, const Request& request, Bytes key) {
  return std::make_unique<OneKey>(library, request, key);
}

std::unique_ptr<BurstContext> open_many_keys(const Library& library, const Request& request,
                                             std::span<const Bytes> keys) {
  return std::make_unique<ManyKeys>(library, request, keys);
}

}  // namespace aesbench::plugin
