#include "measure/together.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "system/interrupt.hpp"
#include "system/process.hpp"

namespace aesbench {
namespace {

// What one thread did.
struct Stint {
  double start = 0;
  double end = 0;
  double cpu_at_start = 0;  // a new thread's clock begins at zero
  double cpu = 0;
  std::optional<double> cycles;
  std::exception_ptr failure;
};

// The wall clock is the cheapest to read, so it goes innermost.
void time_work(const Clock& clock, bool count_cycles, const std::function<void()>& work,
               Stint& stint) {
  stint.cpu_at_start = clock.thread_cpu();
  const auto cycles_before = count_cycles ? clock.thread_cycles() : std::nullopt;
  stint.start = clock.wall();
  work();
  stint.end = clock.wall();
  const auto cycles_after = cycles_before ? clock.thread_cycles() : std::nullopt;
  stint.cpu = std::min(clock.thread_cpu() - stint.cpu_at_start, stint.end - stint.start);
  if (cycles_after && cycles_after->missed_nanoseconds == cycles_before->missed_nanoseconds) {
    stint.cycles = static_cast<double>(cycles_after->count - cycles_before->count);
  }
}

// On making the threads, and on spinning until the last was ready. A busy machine makes that long.
double cpu_spent_starting(const std::vector<Stint>& stints, double callers_cpu_before) {
  double seconds = -callers_cpu_before;
  for (const Stint& stint : stints) seconds += stint.cpu_at_start;
  return seconds;
}

Elapsed sum_up(const std::vector<Stint>& stints, double process_cpu) {
  double first_start = stints[0].start;
  for (const Stint& stint : stints) {
    if (stint.failure) std::rethrow_exception(stint.failure);
    first_start = std::min(first_start, stint.start);
  }
  Elapsed elapsed{
      .cpu = process_cpu, .first_busy = stints[0].cpu, .first_cycles = stints[0].cycles};
  for (const Stint& stint : stints) {
    elapsed.wall = std::max(elapsed.wall, stint.end - first_start);
    elapsed.granted += stint.cpu;
    elapsed.wanted += stint.end - first_start;
  }
  elapsed.wanted =
      std::min(elapsed.wanted, elapsed.wall * static_cast<double>(usable_cpus().size()));
  return elapsed;
}

}  // namespace

Elapsed& Elapsed::operator+=(const Elapsed& more) {
  wall += more.wall;
  cpu += more.cpu;
  granted += more.granted;
  wanted += more.wanted;
  first_busy += more.first_busy;
  if (!more.first_cycles) first_cycles = std::nullopt;
  if (first_cycles) *first_cycles += *more.first_cycles;
  return *this;
}

Elapsed run_together(std::size_t threads, const CpuList& cpus, const Clock& clock,
                     const std::function<void(std::size_t)>& work,
                     const std::vector<int>& backend_threads) {
  std::vector<Stint> stints(threads);
  std::atomic<std::size_t> not_ready = threads;
  const auto run = [&](const std::stop_token& abandoned, std::size_t i) {
    std::optional<Pinned> pinned;
    try {
      if (cpus.size() > 1) pinned.emplace(CpuList{cpus[i % cpus.size()]});
    } catch (...) {
      stints[i].failure = std::current_exception();
    }
    // They spin, since waking a sleeping thread can take longer than the work.
    for (--not_ready; not_ready > 0; std::this_thread::yield()) {
      if (abandoned.stop_requested()) return;
    }
    try {
      time_work(
          clock, i == 0, [&] { work(i); }, stints[i]);
    } catch (...) {
      stints[i].failure = std::current_exception();
    }
  };
  settle_cpu_time(backend_threads);
  const double cpu_before = clock.cpu();
  const double callers_cpu_before = clock.thread_cpu();
  {
    std::vector<std::jthread> others;
    for (std::size_t i = 1; i < threads; ++i) {
      others.emplace_back([&run, i](const std::stop_token& abandoned) {
        CrashStack crash_stack;
        run(abandoned, i);
      });
    }
    run({}, 0);
  }
  settle_cpu_time(backend_threads);
  const double process_cpu = clock.cpu() - cpu_before;
  return sum_up(stints, process_cpu - cpu_spent_starting(stints, callers_cpu_before));
}

}  // namespace aesbench
