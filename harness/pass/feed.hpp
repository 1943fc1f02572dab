// How a pass reaches a backend. The measuring loop and the extrapolator see only this.
#pragma once

#include <memory>

#include "aesbench/target.hpp"
#include "pass/pass.hpp"

namespace aesbench {

// A backend with its keys open. Every method may throw.
class Feed {
 public:
  virtual ~Feed() = default;

  // Readies the pass. One run of each burst, in order, then gives the expected output.
  virtual void prepare(Pass& pass) { pass.prepare(); }

  // The timed loop.
  virtual void run(Pass& pass, std::uint64_t passes) = 0;

  virtual void run_burst(Pass& pass, std::size_t index) = 0;
  virtual Cost profile_burst(Pass& pass, std::size_t index) = 0;

  virtual Allocate allocator() = 0;
  virtual std::optional<Budget> budget() const = 0;
};

// For a pass of one message. With `rekey`, each run expands the key again.
std::unique_ptr<Feed> message_feed(std::unique_ptr<Context> context, bool rekey = false);

std::unique_ptr<Feed> burst_feed(std::unique_ptr<BurstContext> context);

// Takes bursts on one context, and expands each message's key as its turn comes.
std::unique_ptr<BurstContext> rekeying_bursts(std::unique_ptr<Context> context, Cipher cipher,
                                              SeededKeys keys);

}  // namespace aesbench
