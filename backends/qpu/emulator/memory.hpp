// The GPU's share of memory. Unlike the real thing, it notices an access outside an allocation.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <list>
#include <vector>

#include "common/wipe.hpp"
#include "qpu/emulator/fault.hpp"
#include "qpu/gpu.hpp"

namespace aesbench::qpu {

inline constexpr unsigned line_bytes = 64;

class Memory {
 public:
  struct Region {
    BusAddress base;
    std::vector<std::uint32_t> words;
    std::vector<std::uint32_t> stored_in;  // for each line, the last launch that stored to it

    Region(BusAddress start, std::size_t lines)
        : base(start), words(lines * line_bytes / 4), stored_in(lines) {}
    Region(const Region&) = delete;
    ~Region() { common::wipe(words.data(), bytes()); }

    std::size_t bytes() const { return 4 * words.size(); }
    bool holds(BusAddress address) const { return address - base < bytes(); }
    std::uint32_t& word(BusAddress address) { return words[(address - base) / 4]; }
    std::uint32_t& stamp(BusAddress address) { return stored_in[(address - base) / line_bytes]; }
  };

  explicit Memory(BusAddress alias = 0xc0000000) : first_(alias + 0x1e000000) {}

  // First fit, with an unmapped page after each allocation.
  BusAddress allocate(std::size_t bytes) {
    const auto span = [](std::size_t size) { return round_up(size, page_bytes) + page_bytes; };
    BusAddress base = first_;
    auto next = regions_.begin();
    for (; next != regions_.end() && base + span(bytes) > next->base; ++next) {
      base = next->base + span(next->bytes());
    }
    return regions_.emplace(next, base, divide_up(bytes, line_bytes))->base;
  }

  void release(BusAddress base) {
    regions_.remove_if([&](const Region& region) { return region.base == base; });
  }

  Region& region(BusAddress address, const char* access) {
    for (Region& region : regions_) {
      if (region.holds(address)) return region;
    }
    throw Fault(fmt::format("{} at {:#010x}, outside every allocation", access, address));
  }

  std::span<std::uint8_t> bytes(BusAddress address, std::size_t count) {
    Region& home = region(address, "host access");
    const std::size_t offset = address - home.base;
    if (count > home.bytes() - offset) throw Fault("host access past the end of an allocation");
    return {reinterpret_cast<std::uint8_t*>(home.words.data()) + offset, count};
  }

 private:
  BusAddress first_;
  std::list<Region> regions_;
};

}  // namespace aesbench::qpu
