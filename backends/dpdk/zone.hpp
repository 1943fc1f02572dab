// A piece of DPDK's own memory.
#pragma once

#include <fmt/format.h>

#include "dpdk/device.hpp"
#include "dpdk/environment.hpp"

namespace aesbench::dpdk {

// One address, as the CPU sees it and as the device does.
struct Address {
  std::uint8_t* host = nullptr;
  rte_iova_t device = 0;

  Address operator+(std::size_t bytes) const { return {host + bytes, device + bytes}; }
};

class Zone {
 public:
  // Without an IOMMU, the device sees the huge pages in no particular order. So only a zone that
  // fits into one can be sure to be of one piece for it.
  enum class Pages { adjacent, any };

  Zone(const CryptoDevice& device, std::size_t bytes, Pages pages = Pages::adjacent)
      : device_(device) {
    constexpr unsigned alignment = 4096;
    zone_ = rte().memzone_reserve_aligned(unique_name("aesbench").c_str(), bytes, device.socket(),
                                          pages == Pages::adjacent ? RTE_MEMZONE_IOVA_CONTIG : 0,
                                          alignment);
    if (zone_ == nullptr) report_full_memory(fmt::format("a buffer of {} B", bytes));
    start_ = {static_cast<std::uint8_t*>(zone_->addr), zone_->iova};
  }
  Zone(const Zone&) = delete;
  Zone& operator=(const Zone&) = delete;
  ~Zone() {
    if (device_.may_free_memory()) rte().memzone_free(zone_);
  }

  Address start() const { return start_; }
  std::size_t page_bytes() const { return zone_->hugepage_sz; }

 private:
  const CryptoDevice& device_;
  const rte_memzone* zone_ = nullptr;
  Address start_;
};

}  // namespace aesbench::dpdk
