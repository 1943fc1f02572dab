#pragma once

#include <array>
#include <bit>

namespace aesbench::vortex {

// A hardware FIFO. The caller checks full() and empty().
template <typename Entry, unsigned Capacity>
class Queue {
 public:
  bool empty() const { return head_ == tail_; }
  bool full() const { return size() == Capacity; }
  unsigned size() const { return tail_ - head_; }

  Entry& front() { return entries_[head_ % slots]; }
  const Entry& front() const { return entries_[head_ % slots]; }
  void pop() { ++head_; }
  // The new entry, for the caller to fill.
  Entry& push() { return entries_[tail_++ % slots]; }

  template <typename Predicate>
  bool any_of(Predicate predicate) const {
    for (unsigned i = head_; i != tail_; ++i) {
      if (predicate(entries_[i % slots])) return true;
    }
    return false;
  }

 private:
  static constexpr unsigned slots = std::bit_ceil(Capacity);

  unsigned head_ = 0;
  unsigned tail_ = 0;
  std::array<Entry, slots> entries_{};
};

}  // namespace aesbench::vortex
