// The texts that a context's device can reach: the buffers that it has handed out, and a staging
// area for messages that lie anywhere else.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "aesbench/backend.hpp"
#include "dpdk/queue.hpp"

namespace aesbench::dpdk {

// A buffer, or a part of one, that is of one piece for the device too. The default one holds
// nothing.
struct Range {
  Address start;
  std::size_t bytes = 0;

  // A text, and the `before` bytes that precede it.
  bool holds(const std::uint8_t* text, std::size_t before, std::size_t text_bytes) const {
    const std::size_t offset = offset_of(text) - before;
    return offset < bytes && before + text_bytes <= bytes - offset;
  }
  Address address_of(const std::uint8_t* text, std::size_t before) const {
    return {const_cast<std::uint8_t*>(text) - before, start.device + offset_of(text) - before};
  }
  std::size_t offset_of(const std::uint8_t* text) const {
    return reinterpret_cast<std::uintptr_t>(text) - reinterpret_cast<std::uintptr_t>(start.host);
  }
};

class Memory {
 public:
  Memory(const CryptoDevice& device, const Demand& demand)
      : device_(device), staging_bytes_(demand.is_lone() ? 192 << 10 : 1 << 20) {}

  Buffer allocate(std::size_t bytes) {
    const auto zone = std::make_shared<Zone>(device_, bytes, Zone::Pages::any);
    const Range whole{zone->start(), bytes};
    add_ranges(whole.start.host, bytes, zone->page_bytes());
    return {whole.start.host, [this, whole, zone = zone](std::uint8_t*) mutable {
              std::erase_if(reachable_,
                            [&](const Range& it) { return whole.holds(it.start.host, 0, 0); });
              zone.reset();
            }};
  }

  Range range_of(const std::uint8_t* text) const {
    for (const Range& range : reachable_) {
      if (range.holds(text, 0, 0)) return range;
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
  void add_ranges(std::uint8_t* start, std::size_t bytes, std::size_t page_bytes) {
    for (std::size_t done = 0; done < bytes;) {
      const Address page{start + done, rte().mem_virt2iova(start + done)};
      const std::size_t rest_of_page =
          page_bytes - reinterpret_cast<std::uintptr_t>(page.host) % page_bytes;
      const bool follows_on =
          done > 0 && reachable_.back().address_of(page.host, 0).device == page.device;
      if (!follows_on) reachable_.push_back({page, 0});
      const std::size_t step = std::min(rest_of_page, bytes - done);
      reachable_.back().bytes += step;
      done += step;
    }
  }

  const CryptoDevice& device_;
  std::vector<Range> reachable_;
  std::size_t staging_bytes_;  // enough for the longest text with the longest additional data
  std::size_t staged_bytes_ = 0;
  std::optional<Zone> staging_;
};

}  // namespace aesbench::dpdk
