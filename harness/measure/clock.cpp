#include "measure/clock.hpp"

#include <algorithm>
#include <ctime>
#include <thread>

namespace aesbench {
namespace {

double seconds_of(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

constexpr int additions_in_a_turn = 256;

// Each addition waits for the one before, so each takes one cycle on any core. The addend is a
// register, since recent cores fold a chain of constants away.
void add_in_a_chain(int turns) {
  unsigned long sum = 0;
  const unsigned long addend = turns;
  for (; turns > 0; --turns) {
#pragma GCC unroll 256
    for (int i = 0; i < additions_in_a_turn; ++i) {
#if defined(__x86_64__)
      asm volatile("add %1, %0" : "+&r"(sum) : "r"(addend) : "cc");
#else
      asm volatile("add %0, %0, %1" : "+&r"(sum) : "r"(addend));
#endif
    }
  }
}

}  // namespace

double Clock::cpu() const { return seconds_of(CLOCK_PROCESS_CPUTIME_ID); }

double Clock::thread_cpu() const { return seconds_of(CLOCK_THREAD_CPUTIME_ID); }

std::optional<CounterReading> Clock::thread_cycles() const {
  thread_local PerfCounter counter(PerfCounter::Event::cycles);
  return counter.read();
}

// The time stamp counter is of no use here: it ticks at one rate, whatever the core does.
double Clock::core_hz() const {
  constexpr int turns = 256;
  // An interrupt can only make a try longer, so the shortest is the truth.
  double shortest = 1;
  for (int attempt = 0; attempt < 5; ++attempt) {
    const double began = wall();
    add_in_a_chain(turns);
    shortest = std::min(shortest, wall() - began);
  }
  return turns * additions_in_a_turn / shortest;
}

double Clock::spin_until(double time) const {
  double now = wall();
  while (now < time) now = wall();
  return now;
}

void Clock::sleep(double seconds) const {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

}  // namespace aesbench
