// Divides pieces of messages among as few launches as they fit.
#pragma once

#include "vortex/bursts/pieces.hpp"
#include "vortex/platform.hpp"

namespace aesbench::vortex {

// It goes in rounds. Each takes what fits of every piece, so long CBC streams advance side by side.
class LaunchPlan {
 public:
  LaunchPlan(const Platform& platform, VortexOperation operation, std::vector<Piece> pieces = {});

  bool is_done() const { return taken_ == round_.size() && rests_.empty(); }

  // The pieces of the next launch. The output of all the earlier ones must have been written.
  std::span<const Piece> next();

 private:
  void begin_round(std::vector<Piece> pieces);
  std::size_t blocks_that_fit(const Piece& piece) const;
  std::size_t count_that_fit(std::span<const Piece> pieces) const;

  VortexOperation operation_;
  std::size_t launch_bytes_;
  std::size_t threads_;
  std::vector<Piece> round_;
  std::size_t taken_ = 0;     // of this round's pieces
  std::vector<Piece> rests_;  // for the next round
};

}  // namespace aesbench::vortex
