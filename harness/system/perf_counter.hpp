#pragma once

#include <cstdint>
#include <optional>

namespace aesbench {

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

  // Nothing if there is no such counter, we may not read it, or it has missed any of the time.
  std::optional<std::uint64_t> read() const;

 private:
  int descriptor_ = -1;
};

}  // namespace aesbench
