// The texts that a context's device can reach: the buffers that it has handed out, and a staging
// area for messages that lie anywhere else.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "aesbench/backend.hpp"
#include "dpdk/queue.hpp"

namespace aesbench::dpdk {

class Memory {
 public:
  Memory(const CryptoDevice& device, const Demand& demand)
      : device_(device), staging_bytes_(demand.is_lone() ? 192 << 10 : 2 << 20) {}

  Buffer allocate(std::size_t bytes) {
    const auto zone = std::make_shared<Zone>(device_, bytes);
    reachable_.push_back({zone->start(), bytes});
    return {zone->start().host, [this, zone = zone](std::uint8_t* host) mutable {
              std::erase_if(reachable_, [&](const Range& it) { return it.start.host == host; });
              zone.reset();
            }};
  }

  // Of the `before` bytes that precede a text. Its `host` is null unless all lie in one buffer.
  Address find(const std::uint8_t* text, std::size_t before, std::size_t bytes) const {
    const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(text) - before;
    for (const Range& range : reachable_) {
      const std::size_t offset = first - reinterpret_cast<std::uintptr_t>(range.start.host);
      if (offset < range.bytes && before + bytes <= range.bytes - offset)
        return range.start + offset;
    }
    return {};
  }

  // Room for the queue's next operation, which takes it all at once.
  Address stage(std::size_t bytes, Queue& queue) {
    if (!staging_) staging_.emplace(device_, staging_bytes_);
    if (staged_bytes_ + bytes > staging_bytes_) queue.finish_all();
    if (queue.is_empty()) staged_bytes_ = 0;
    const Address room = staging_->start() + staged_bytes_;
    staged_bytes_ += RTE_CACHE_LINE_ROUNDUP(bytes);
    return room;
  }

 private:
  struct Range {
    Address start;
    std::size_t bytes;
  };

  const CryptoDevice& device_;
  std::vector<Range> reachable_;
  std::size_t staging_bytes_;  // enough for the longest text with the longest additional data
  std::size_t staged_bytes_ = 0;
  std::optional<Zone> staging_;
};

}  // namespace aesbench::dpdk
