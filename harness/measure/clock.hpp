#pragma once

#include <chrono>
#include <ctime>

namespace aesbench {

// Seconds since some fixed moment. Tests put a scripted clock in its place.
class Clock {
 public:
  virtual ~Clock() = default;

  virtual double wall() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - origin_).count();
  }

  // Of the whole process, so that a driver's threads count.
  virtual double cpu() const {
    timespec now{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
  }

 private:
  std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
};

}  // namespace aesbench
