// This process as a whole: its heap, its threads, and the ways in which it ends.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace aesbench {

// The bytes that malloc() has handed out and not got back.
std::uint64_t heap_in_use();

// The system's numbers for all but the caller.
std::vector<int> other_threads();

// The process's CPU clock learns of a thread on another core only at that core's next tick, some
// milliseconds later. This makes it count those threads up to now.
void settle_cpu_time(const std::vector<int>& threads);

// The path of a file in memory, which outlasts become_program().
std::string file_in_memory(std::string_view bytes, const std::string& name);

// Runs that command in place of this program. If it cannot, it returns the system's reason.
std::string become_program(std::vector<std::string> command);

// Runs no destructor and no hook.
[[noreturn]] void exit_at_once(int status, std::string_view to_stdout);

}  // namespace aesbench
