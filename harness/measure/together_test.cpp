#include "measure/together.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

namespace aesbench {
namespace {

// A new thread has used 5 s of CPU time when it first reads its clock.
struct CostlyStartClock : Clock {
  double cpu() const override { return of_process; }
  double thread_cpu() const override {
    if (of_thread == 0 && std::this_thread::get_id() != caller) spend(5);
    return of_thread;
  }
  void spend(int seconds) const {
    of_thread += seconds;
    of_process += seconds;
  }

  std::thread::id caller = std::this_thread::get_id();
  mutable std::atomic<int> of_process = 0;
  static inline thread_local int of_thread = 0;
};

TEST(Together, LeavesTheThreadsStartOutOfTheCpuTime) {
  const CostlyStartClock clock;
  clock.spend(100);
  EXPECT_EQ(run_together(3, {}, clock, [&](std::size_t) { clock.spend(1); }).cpu, 3);
}

}  // namespace
}  // namespace aesbench
