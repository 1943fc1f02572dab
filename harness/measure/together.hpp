// Times one piece of work on each of several threads.
#pragma once

#include <functional>
#include <optional>

#include "measure/clock.hpp"
#include "system/affinity.hpp"

namespace aesbench {

struct Elapsed {
  // From the first thread's start to the last one's end, so threads that merely take turns on a
  // core gain nothing.
  double wall = 0;
  double cpu = 0;  // of the whole process, but for starting the threads
  // The CPU time that the threads had, and would have had with the usable CPUs to themselves.
  double granted = 0;
  double wanted = 0;
  // Of the first thread, which is the caller.
  double first_busy = 0;
  std::optional<double> first_cycles = 0;

  Elapsed& operator+=(const Elapsed& more);
};

// Calls work(0) here, and work(1) and so on each on a new thread. If there are `cpus`, thread i is
// pinned to the i-th, round and round. Passes on an exception from any of them.
// `backend_threads` may be running all the while, and their CPU time counts too.
Elapsed run_together(std::size_t threads, const CpuList& cpus, const Clock& clock,
                     const std::function<void(std::size_t)>& work,
                     const std::vector<int>& backend_threads = {});

}  // namespace aesbench
