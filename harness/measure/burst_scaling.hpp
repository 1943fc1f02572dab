// The cost of one burst that is too large to simulate, from smaller ones that are like it.
#pragma once

#include <functional>

#include "measure/extrapolation.hpp"
#include "measure/miniatures.hpp"

namespace aesbench {

// Simulates every cycle of one burst, and checks its output.
using RunBurst = std::function<PassCost(MessageSpan)>;

// By bytes or by messages, whichever is more. At 1 the budget is spent.
double share_of(const Budget& budget, MessageSpan messages);

class BurstScaler {
 public:
  BurstScaler(const PassShape& shape, const Budget& budget, RunBurst run);

  // Runs the burst itself if it is small, or if no smaller one predicts it well.
  PassCost cost_of(MessageSpan burst) const;

 private:
  // A miniature, and its place on the way from nothing (0) to the whole burst (1).
  struct Rung {
    Messages messages;
    double place = 0;
  };
  // Each rung is about twice the size of the one before.
  using Ladder = std::function<Rung(std::size_t step)>;

  std::optional<PassCost> climb(const Ladder& ladder) const;
  std::optional<PassCost> from_fewer_messages(MessageSpan burst) const;
  std::optional<PassCost> from_shrunk_messages(MessageSpan burst) const;
  PassCost with_long_messages_cut(MessageSpan burst) const;
  bool waits_for_longest(MessageSpan burst) const;

  Cipher cipher_;
  bool serial_;
  Budget budget_;
  RunBurst run_;
};

}  // namespace aesbench
