// A context's keys, in the GPU's memory.
#pragma once

#include "qpu/bursts/launcher.hpp"

namespace aesbench::qpu {

class KeyTable {
 public:
  // H has a table for each hexadecimal digit of a power.
  static constexpr unsigned digits = 8, digit_bits = 4, digit_values = 1 << digit_bits;

  // Throws Unsupported if they would take too much memory.
  KeyTable(Launcher& launcher, Variant variant, std::span<const Bytes> keys);

  BusAddress schedule(std::size_t key) const { return start_ + key * stride_; }
  BusAddress tweak_schedule(std::size_t key) const { return schedule(key) + schedule_bytes_; }
  // Of H to the power of value * 16^digit.
  BusAddress power(std::size_t key, unsigned digit, unsigned value) const {
    return schedule(key) + schedule_bytes_ + (digit * digit_values + value) * block_bytes;
  }

  std::size_t schedule_bytes() const { return schedule_bytes_; }
  // Only for CBC encryption, which blends the schedules of a unit's streams.
  std::span<const std::uint32_t> host_schedule(std::size_t key) const {
    return std::span(host_schedules_).subspan(key * schedule_bytes_ / 4, schedule_bytes_ / 4);
  }

 private:
  void upload_powers(Launcher& launcher, std::size_t count) const;

  std::size_t schedule_bytes_;
  std::size_t stride_;
  BusAddress start_ = 0;
  KeyWords host_schedules_;
};

}  // namespace aesbench::qpu
