#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "system/perf_counter.hpp"

namespace aesbench {

// Seconds, or cycles, since some fixed moment. Tests put a scripted clock in its place.
class Clock {
 public:
  virtual ~Clock() = default;

  virtual double wall() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - origin_).count();
  }

  // Of the whole process, so that a driver's threads count.
  virtual double cpu() const;
  virtual double thread_cpu() const;

  // The calling thread's cycles in user code, where the system lets us count them.
  virtual std::optional<CounterReading> thread_cycles() const;

  // The rate of the calling thread's core just now. It takes about 0.1 ms.
  virtual double core_hz() const;

  virtual void sleep(double seconds) const;

  // Stays busy until wall() has reached `time`, and gives its last reading.
  virtual double spin_until(double time) const;

 private:
  std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
};

}  // namespace aesbench
