#pragma once

#include <array>
#include <bit>

namespace aesbench::vortex {

// A hardware FIFO. The caller checks full() and empty().
template <typename Entry, unsigned Capacity>
class Queue {
 public:
  bool empty() const { return size_ == 0; }
  bool full() const { return size() == Capacity; }
  unsigned size() const { return size_; }

  Entry& front() { return entries_[head_]; }
  const Entry& front() const { return entries_[head_]; }
  void pop() {
    head_ = (head_ + 1) % slots;
    --size_;
  }
  // The new entry, for the caller to fill.
  Entry& push() { return entries_[(head_ + size_++) % slots]; }

  template <typename Predicate>
  bool any_of(Predicate predicate) const {
    for (unsigned i = head_; i != head_ + size_; ++i) {
      if (predicate(entries_[i % slots])) return true;
    }
    return false;
  }

 private:
  static constexpr unsigned slots = std::bit_ceil(Capacity);

  unsigned head_ = 0;
  unsigned size_ = 0;
  std::array<Entry, slots> entries_{};
};

}  // namespace aesbench::vortex
