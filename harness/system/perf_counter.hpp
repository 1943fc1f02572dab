#pragma once

#include <cstdint>
#include <optional>

namespace aesbench {

struct CounterReading {
  std::uint64_t count = 0;
  // It stops while another user has the hardware, or while the thread is on another kind of core.
  // So two readings give a count only if they agree in this.
  std::uint64_t missed_nanoseconds = 0;
};

// Counts an event for the thread that makes it, in user code, through perf_event_open.
class PerfCounter {
 public:
  enum class Event {
    cycles,
    nanoseconds,  // kept by Linux, so a machine without hardware counters has it too
  };

  explicit PerfCounter(Event event);
  PerfCounter(const PerfCounter&) = delete;
  PerfCounter& operator=(const PerfCounter&) = delete;
  ~PerfCounter();

  // Nothing if there is no such counter, or we may not read it.
  std::optional<CounterReading> read() const;

 private:
  int descriptor_ = -1;
};

}  // namespace aesbench
