// This process as a whole: its heap, and the ways in which it ends.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace aesbench {

// The bytes that malloc() has handed out and not got back.
std::uint64_t heap_in_use();

// The path of a file in memory, which outlasts become_program().
std::string file_in_memory(std::string_view bytes, const std::string& name);

// Runs that command in place of this program. If it cannot, it returns the system's reason.
std::string become_program(std::vector<std::string> command);

// Runs no destructor and no hook.
[[noreturn]] void exit_at_once(int status, std::string_view to_stdout);

}  // namespace aesbench
