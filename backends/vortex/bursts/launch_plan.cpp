#include "vortex/bursts/launch_plan.hpp"

#include <algorithm>
#include <utility>

namespace aesbench::vortex {

LaunchPlan::LaunchPlan(const Platform& platform, VortexOperation operation,
                       std::vector<Piece> pieces)
    : operation_(operation),
      launch_bytes_(platform.launch_bytes),
      threads_(platform.config.threads_in_device()) {
  begin_round(std::move(pieces));
}

std::span<const Piece> LaunchPlan::next() {
  if (taken_ == round_.size()) {
    if (operation_ == VORTEX_CBC_ENCRYPT) {
      for (Piece& rest : rests_) std::copy_n(rest.out - block_bytes, block_bytes, rest.iv.begin());
    }
    begin_round(std::exchange(rests_, {}));
  }
  const std::span<const Piece> left = std::span(round_).subspan(taken_);
  const std::size_t count = count_that_fit(left);
  taken_ += count;
  return left.first(count);
}

void LaunchPlan::begin_round(std::vector<Piece> pieces) {
  for (Piece& piece : pieces) {
    const std::size_t blocks = blocks_that_fit(piece);
    if (piece.blocks() <= blocks) continue;
    rests_.push_back(piece);
    piece = cut_front(rests_.back(), blocks, operation_);
  }
  round_ = std::move(pieces);
  taken_ = 0;
}

// A launch takes `launch_bytes` of text, and as much again of IVs and additional data.
std::size_t LaunchPlan::blocks_that_fit(const Piece& piece) const {
  const std::size_t room = launch_bytes_ / block_bytes;
  if (operation_ == VORTEX_CBC_ENCRYPT) return std::min(room, max_task_blocks);
  const std::size_t additional = blocks_in(piece.additional.size());
  return additional > room ? room : additional + room;
}

// How many of `pieces` the next launch takes: one or more.
std::size_t LaunchPlan::count_that_fit(std::span<const Piece> pieces) const {
  std::size_t text_bytes = pieces[0].bytes, header_bytes = pieces[0].header_bytes();
  for (std::size_t count = 1; count < pieces.size(); ++count) {
    text_bytes += pieces[count].bytes;
    header_bytes += pieces[count].header_bytes();
    if (std::max(text_bytes, header_bytes) <= launch_bytes_) continue;
    // Threads cannot share a CBC stream, so a few left over would keep all the others waiting.
    const bool whole_turns = operation_ == VORTEX_CBC_ENCRYPT && count > threads_;
    return whole_turns ? count - count % threads_ : count;
  }
  return pieces.size();
}

}  // namespace aesbench::vortex
