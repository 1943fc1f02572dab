// Keeps a device busy while the host copies. Each chunk in flight has a slot, with its own buffers,
// and the chunks go round the slots in turn.
#pragma once

#include <cstddef>
#include <cstdint>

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

  // Ends the first so many chunks that were ever taken, oldest first.
  template <typename Finish>
  void drain_until(std::uint64_t chunks, Finish&& finish) {
    while (finished_ < chunks) finish(finished_++ % slots_);
  }

  template <typename Finish>
  void drain(Finish&& finish) {
    drain_until(taken_, finish);
  }

  // Whether holds(slot) for each chunk that drain_until() would end.
  template <typename Holds>
  bool all_until(std::uint64_t chunks, Holds&& holds) const {
    for (std::uint64_t chunk = finished_; chunk < chunks; ++chunk) {
      if (!holds(chunk % slots_)) return false;
    }
    return true;
  }

  std::uint64_t taken() const { return taken_; }
  std::size_t slots() const { return slots_; }
  // With nothing in flight.
  void resize(std::size_t slots) { slots_ = slots; }

 private:
  std::size_t slots_;
  std::uint64_t taken_ = 0;
  std::uint64_t finished_ = 0;
};

}  // namespace aesbench::common
