// Bitsliced AES without ShiftRows (fixslicing: Adomnicai and Peyrin, 2020).
//
// Plane i holds bit i of 32 blocks: a lane is a column of 8 blocks, and its bytes are the rows.
// Skipping ShiftRows leaves row r skewed by r * s columns, where s moves by one each round.
// MixColumns follows the skew by rotating quads. r5 gives the amount, so one loop body serves all
// four skews and the whole program fits the instruction cache.
#pragma once

#include "qpu/kernels/modes.hpp"

namespace aesbench::qpu {

// reg::keys may differ from quad to quad, so a pass can have four keys.
class Fixsliced final : public Core {
 public:
  static constexpr unsigned planes = 8;
  // For each plane, where this lane's word lies within a round key: 16 * plane + 4 * column.
  static constexpr Register offsets[planes] = {rb(22), ra(22), rb(23), ra(23),
                                               rb(24), ra(24), rb(25), rb(26)};

  // With `lone_block`, a pass is one vector, whose quads are all the same.
  Fixsliced(Variant variant, bool lone_block) : variant_(variant), lone_block_(lone_block) {}

  // The keys are in the order of use.
  static KeyWords sliced_keys(const common::RoundKeys& keys, Variant variant);

  void set_up(Listing& listing) const override;
  void enter(Graph& graph, const Values& blocks) const override;
  void rounds(Listing& listing, const Instructions& head, Instruction next) const override;
  Values leave(Graph& graph) const override;
  // The same, but byte r of vector v is zero unless bit v of byte r of `kept` is set.
  static Values leave_masked(Graph& graph, Value kept);
  int slack() const override { return 17; }

 private:
  Variant variant_;
  bool lone_block_;
};

}  // namespace aesbench::qpu
