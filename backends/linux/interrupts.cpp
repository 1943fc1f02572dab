#include "linux/interrupts.hpp"

#include <algorithm>
#include <chrono>

namespace aesbench::linux {
namespace {

// An engine may have a line for each of its queues, as qat0-bundle0 and qat0-bundle1.
std::string without_numbers(std::string owner) {
  std::erase_if(owner, [](char letter) { return letter >= '0' && letter <= '9'; });
  return owner;
}

}  // namespace

InterruptLines interrupts_now() { return parse_interrupts(read_proc_file("/proc/interrupts")); }

InterruptLines rise(const InterruptLines& before, const InterruptLines& after) {
  InterruptLines risen;
  for (const auto& [number, line] : after) {
    const auto earlier = before.find(number);
    const std::uint64_t start = earlier == before.end() ? 0 : earlier->second.count;
    if (line.count > start) risen[number] = {line.owner, line.count - start};
  }
  return risen;
}

std::set<int> answering_lines(const InterruptLines& rise_at_work,
                              const InterruptLines& rise_at_rest, std::size_t requests) {
  struct Answers {
    std::uint64_t count = 0;
    std::set<int> lines;
  };
  std::map<std::string, Answers> devices;
  for (const auto& [number, line] : rise(rise_at_rest, rise_at_work)) {
    // A driver's kernel thread wakes an idle core, whose clock then ticks.
    if (line.owner.find("timer") != std::string::npos) continue;
    Answers& answers = devices[without_numbers(line.owner)];
    answers.count += line.count;
    answers.lines.insert(number);
  }
  Answers most;
  for (const auto& [name, answers] : devices) {
    if (answers.count > most.count) most = answers;
  }
  return 2 * most.count >= requests ? most.lines : std::set<int>();
}

std::set<int> find_answering_lines(const std::function<void()>& work, std::size_t requests) {
  using Clock = std::chrono::steady_clock;
  const InterruptLines at_start = interrupts_now();
  const Clock::time_point began = Clock::now();
  work();
  const Clock::duration spent = Clock::now() - began;
  const InterruptLines after_work = interrupts_now();
  // It spins, since a core that sleeps takes fewer interrupts than one at work.
  for (const Clock::time_point end = Clock::now() + spent; Clock::now() < end;) {
  }
  return answering_lines(rise(at_start, after_work), rise(after_work, interrupts_now()), requests);
}

}  // namespace aesbench::linux
