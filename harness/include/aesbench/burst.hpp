// The contract: bursts of whole messages, under one or more keys, submitted and then waited for.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "aesbench/backend.hpp"
#include "aesbench/model_clock.hpp"

#pragma GCC visibility push(default)
namespace aesbench {

inline constexpr std::size_t max_keys = 1 << 20;

// Its parts have lengths that the mode allows.
struct KeyedMessage {
  Message message;
  std::uint32_t key = 0;  // its place among the context's keys
};

// All that it points to stays valid, and belongs to the backend, until its wait() returns.
struct Burst {
  // One or more. No output touches the memory of another message that is in flight.
  std::span<const KeyedMessage> messages;
  // One for each message. Work that checks tags sets each to 1, or to 0 for a wrong tag. That
  // spoils the one message, whose output is zeroed. Other work may set them to 1 or leave them.
  std::span<std::uint8_t> authentic;
  // If set, it is empty, and the backend fills in what it can tell. A model starts cold, so that
  // equal bursts cost the same. A real device may arrange the work so as to isolate the kernel.
  Cost* cost = nullptr;
  // For a lone message in a mode that streams: it goes on from where this context's last one
  // ended. A backend that still holds that chain may use it, and save loading the IV.
  bool continues = false;
};

// One or more keys, one cipher and one direction on one device. Destruction wipes the keys.
// Only the keys are known ahead: nothing learnt from one burst may be kept for the next.
// A call that throws leaves nothing in flight, and Unsupported leaves the input as it was.
class BurstContext {
 public:
  BurstContext() = default;
  BurstContext(const BurstContext&) = delete;
  BurstContext& operator=(const BurstContext&) = delete;
  virtual ~BurstContext() = default;

  // Begins a burst. A backend that does not overlap also finishes it here. A simulator runs every
  // byte, whatever its budget.
  virtual void submit(const Burst& burst) = 0;

  // Follows once for each submit(). Returns when the oldest burst's outputs, tags, verdicts and
  // cost are in host memory.
  virtual void wait() {}

  // With a burst in flight: false if wait() would have to wait for the device. It never blocks, so
  // under --rate the harness can submit what arrives meanwhile. One that cannot tell says true.
  virtual bool is_ready() { return true; }

  // Submits and waits.
  void run(const Burst& burst) {
    submit(burst);
    wait();
  }

  // The timed loop of a plain size: runs a burst of one so many times, and stops at a wrong tag.
  // With `chains`, each run but the first continues. An override saves the calls in between, which
  // would show at 16 bytes.
  virtual void repeat(Burst burst, std::uint64_t times, bool chains);

  // Replaces the key of a context that has one, by another of its length. Nothing is in flight.
  virtual void rekey(Bytes key);

  // Calls `pass`, which runs bursts outside the timer and leaves none in flight. Gives the counters
  // and the note that can be had only of all of them together, such as a device's interrupts.
  virtual Cost observe(const std::function<void()>& pass);

  // A model that overlaps has one. The harness then takes the times of a pass and of each burst
  // from it, since the bursts' own `seconds` no longer add up.
  virtual ModelClock* model_clock() { return nullptr; }

  // As in Context.
  virtual Buffer allocate(std::size_t bytes);
  virtual std::optional<Budget> budget() const;
};

// Adds up what several calls cost. A figure that one of them lacks stays empty, but for the parts
// of the time. A level is their mean, and the set-up counts once.
class CostSum {
 public:
  void add(const Cost& cost, double times = 1);
  Cost total() const;

 private:
  Cost sum_;
  double calls_ = 0;
  double cycles_ = 0;
  std::vector<double> calls_of_counter_;
};

// ECB, which has no IV, gets zeros.
inline Block iv_block(const Message& message) {
  Block iv{};
  if (message.iv.size() == block_bytes) std::copy_n(message.iv.begin(), block_bytes, iv.begin());
  return iv;
}

// Sets a message's verdict, and zeroes its output for a wrong tag.
inline void give_verdict(const Burst& burst, std::size_t index, bool authentic) {
  burst.authentic[index] = authentic ? 1 : 0;
  const Message& message = burst.messages[index].message;
  if (!authentic) [[unlikely]]
    std::fill_n(message.out, message.bytes, 0);
}

inline bool all_authentic(std::span<const std::uint8_t> verdicts) {
  return verdicts.empty() || std::memchr(verdicts.data(), 0, verdicts.size()) == nullptr;
}

// Runs a burst of one message under the first key. Returns false for a wrong tag.
inline bool run_alone(BurstContext& context, const Message& message, Cost* cost = nullptr,
                      bool continues = false) {
  const KeyedMessage keyed{message};
  std::uint8_t authentic = 1;
  context.run({{&keyed, 1}, {&authentic, 1}, cost, continues});
  return authentic != 0;
}

// Asks the CPU for the first bytes of the message after that one, as a network stack would.
inline void prefetch_next(const Burst& burst, std::size_t index, std::size_t most_bytes) {
  if (most_bytes == 0 || index + 1 == burst.messages.size()) return;
  const Message& next = burst.messages[index + 1].message;
  for (std::size_t at = 0; at < std::min(next.bytes, most_bytes); at += 64) {
    __builtin_prefetch(next.in + at);
    __builtin_prefetch(next.out + at);
  }
}

// The one adapter: runs a burst's messages one by one, each on the context of its key.
std::unique_ptr<BurstContext> one_by_one(std::vector<std::unique_ptr<Context>> contexts,
                                         Cipher cipher, std::size_t prefetch_bytes = 0);

}  // namespace aesbench
#pragma GCC visibility pop
