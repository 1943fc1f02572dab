// Keeps a device busy while the host copies. Each chunk in flight has a slot, with its own buffers,
// and the chunks go round the slots in turn.
#pragma once

#include <cstddef>

namespace aesbench::common {

class SlotRing {
 public:
  explicit SlotRing(std::size_t slots = 1) : slots_(slots) {}

  // The slot for the next chunk. If none is free, finish(slot) first ends the oldest chunk.
  template <typename Finish>
  std::size_t take(Finish&& finish) {
    if (taken_ - finished_ == slots_) finish(finished_++ % slots_);
    return taken_++ % slots_;
  }

  // Ends every chunk that is still in flight, oldest first.
  template <typename Finish>
  void drain(Finish&& finish) {
    while (finished_ < taken_) finish(finished_++ % slots_);
  }

 private:
  std::size_t slots_;
  std::size_t taken_ = 0;
  std::size_t finished_ = 0;
};

}  // namespace aesbench::common
