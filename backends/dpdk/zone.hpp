// A piece of DPDK's own memory, which is all of one piece for the device too.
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
  Zone(const CryptoDevice& device, std::size_t bytes) : device_(device), bytes_(bytes) {
    constexpr unsigned page_bytes = 4096;
    zone_ = rte().memzone_reserve_aligned(unique_name("aesbench").c_str(), bytes, device.socket(),
                                          RTE_MEMZONE_IOVA_CONTIG, page_bytes);
    if (zone_ == nullptr) report_full_memory(fmt::format("a buffer of {} B", bytes));
    start_ = {static_cast<std::uint8_t*>(zone_->addr), zone_->iova};
  }
  Zone(const Zone&) = delete;
  Zone& operator=(const Zone&) = delete;
  ~Zone() {
    if (device_.may_free_memory()) rte().memzone_free(zone_);
  }

  Address start() const { return start_; }
  std::size_t bytes() const { return bytes_; }

 private:
  const CryptoDevice& device_;
  std::size_t bytes_;
  const rte_memzone* zone_ = nullptr;
  Address start_;
};

}  // namespace aesbench::dpdk
