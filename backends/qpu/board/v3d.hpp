// V3D's registers: its counters, and a launch that leaves the firmware out.
#pragma once

#include <memory>

#include "qpu/board/system.hpp"
#include "qpu/counters.hpp"
#include "qpu/gpu.hpp"

namespace aesbench::qpu {

class V3d {
 public:
  // Null if the registers are out of reach. The QPUs must be enabled.
  static std::unique_ptr<V3d> map(System& system, std::uint32_t peripherals);
  V3d(const V3d&) = delete;
  ~V3d();

  bool powered() const;
  // Again after each loss of power.
  void choose_counters();
  void clear_counters();
  Counters counters() const;

  // Polls until every job has ended. After a timeout it gives false, and they may still be running.
  bool run(std::span<const Job> jobs);

 private:
  V3d(System& system, volatile std::uint32_t* registers) : system_(system), registers_(registers) {}
  std::uint32_t get(unsigned offset) const { return system_.load(registers_[offset / 4]); }
  void set(unsigned offset, std::uint32_t value) { system_.store(registers_[offset / 4], value); }
  bool wait_for(std::size_t jobs) const;

  System& system_;
  volatile std::uint32_t* registers_;
};

}  // namespace aesbench::qpu
