// Bursts: many whole messages, under many keys, in one call.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "aesbench/backend.hpp"

#pragma GCC visibility push(default)
namespace aesbench {

inline constexpr std::size_t max_keys = 1 << 20;
inline constexpr std::size_t max_xts_bytes = block_bytes << 20;    // SP 800-38E
inline constexpr std::uint64_t max_gcm_bytes = (1ULL << 36) - 32;  // SP 800-38D

// A whole message, in any mode. Its IV has the cipher's length; GCM's may have any. ECB and CBC
// take whole blocks, and only a GCM message may be empty.
struct KeyedMessage {
  Message message;
  std::uint32_t key = 0;  // its place among the context's keys
};

struct Burst {
  // One or more. No message's output touches another's memory.
  std::span<const KeyedMessage> messages;
  // One for each message. GCM decryption sets each to 1, or to 0 for a wrong tag; other work may
  // set them to 1 or leave them alone.
  std::span<std::uint8_t> authentic;
};

// Many keys, one cipher and one direction on one device. Destruction wipes the keys.
// Only the keys are known ahead: nothing learnt from one burst may be kept for the next.
class BurstContext {
 public:
  BurstContext() = default;
  BurstContext(const BurstContext&) = delete;
  BurstContext& operator=(const BurstContext&) = delete;
  virtual ~BurstContext() = default;

  // Returns when every output and tag is in host memory, with whether all were authentic. A wrong
  // tag spoils that message alone, whose output is zeroed.
  virtual bool process(const Burst& burst) = 0;

  // As process(), and tells what the burst cost, on the terms of Context::profile(). A model's
  // `setup_seconds` is for all the keys.
  virtual Cost profile(const Burst& burst);

  // As in Context.
  virtual Buffer allocate(std::size_t bytes);
  virtual std::optional<Budget> budget() const;
};

// Adds up what several calls cost. A figure that one of them lacks stays empty, a level is their
// mean, and the set-up counts once.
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

// For Context::start(). ECB, which has no IV, gets zeros.
inline Block iv_block(const Message& message) {
  Block iv{};
  if (message.iv.size() == block_bytes) std::copy_n(message.iv.begin(), block_bytes, iv.begin());
  return iv;
}

// One whole message of any mode, on a context for one key. Returns false for a wrong tag, with the
// output zeroed.
template <typename OneKeyContext>
bool process_message(OneKeyContext& context, Cipher cipher, const Message& message) {
  if (cipher.streams()) {
    context.start(iv_block(message));
    context.process(message.in, message.out, message.bytes);
    return true;
  }
  if (context.process_whole(message)) return true;
  std::fill_n(message.out, message.bytes, 0);
  return false;
}

// The same, and adds what it cost to `costs`.
bool profile_message(Context& context, Cipher cipher, const Message& message, CostSum& costs);

}  // namespace aesbench
#pragma GCC visibility pop
