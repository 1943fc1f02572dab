#pragma once

#include "aesbench/burst.hpp"
#include "aesbench/chain.hpp"

namespace aesbench::common {

// For a device's program that takes one message at a time, in a mode that streams. It keeps the
// device's buffers once, however many keys there are.
class MessageByMessage : public BurstContext {
 public:
  void submit(const Burst& burst) final {
    CostSum costs;
    begin_burst();
    for (const KeyedMessage& keyed : burst.messages) {
      Chain chain = unstarted_;
      chain.start(iv_block(keyed.message));
      run_message(keyed, chain, burst.cost != nullptr ? &costs : nullptr);
    }
    if (burst.cost != nullptr) *burst.cost = costs.total();
  }

 protected:
  MessageByMessage(Mode mode, Direction direction) : unstarted_(mode, direction) {}

  bool is_serial() const { return unstarted_.serial(); }

  virtual void begin_burst() {}

  // The chain stands at the message's IV. It adds to `costs`, if that is set.
  virtual void run_message(const KeyedMessage& keyed, Chain& chain, CostSum* costs) = 0;

 private:
  Chain unstarted_;
};

}  // namespace aesbench::common
