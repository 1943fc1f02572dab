#include "system/perf_counter.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace aesbench {

PerfCounter::PerfCounter(Event event) {
  perf_event_attr wanted{};
  wanted.size = sizeof wanted;
  wanted.type = PERF_TYPE_HARDWARE;
  wanted.config = PERF_COUNT_HW_CPU_CYCLES;
  if (event == Event::nanoseconds) {
    wanted.type = PERF_TYPE_SOFTWARE;
    wanted.config = PERF_COUNT_SW_TASK_CLOCK;
  }
  wanted.exclude_kernel = 1;
  wanted.exclude_hv = 1;
  wanted.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  constexpr int this_thread = 0;
  constexpr int any_cpu = -1;
  constexpr int no_group = -1;
  descriptor_ = static_cast<int>(
      syscall(SYS_perf_event_open, &wanted, this_thread, any_cpu, no_group, PERF_FLAG_FD_CLOEXEC));
}

PerfCounter::~PerfCounter() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::optional<CounterReading> PerfCounter::read() const {
  struct {
    std::uint64_t count;
    std::uint64_t time_enabled;
    std::uint64_t time_running;
  } reading{};
  if (descriptor_ < 0 || ::read(descriptor_, &reading, sizeof reading) != sizeof reading) return {};
  return CounterReading{reading.count, reading.time_enabled - reading.time_running};
}

}  // namespace aesbench
