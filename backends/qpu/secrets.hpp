// A vector for keys and what derives from them. It wipes its memory whenever it lets any go: as it
// grows, at its end, and when an exception passes.
#pragma once

#include <memory>
#include <vector>

#include "common/wipe.hpp"

namespace aesbench::qpu {

template <typename Item>
struct WipingAllocator {
  using value_type = Item;

  WipingAllocator() = default;
  template <typename Other>
  explicit WipingAllocator(const WipingAllocator<Other>& /*other*/) {}

  Item* allocate(std::size_t count) { return std::allocator<Item>().allocate(count); }
  void deallocate(Item* items, std::size_t count) {
    common::wipe(items, count * sizeof(Item));
    std::allocator<Item>().deallocate(items, count);
  }
  bool operator==(const WipingAllocator&) const = default;
};

template <typename Item>
using Secrets = std::vector<Item, WipingAllocator<Item>>;

}  // namespace aesbench::qpu
