#pragma once

#include "aesbench/backend.hpp"

#pragma GCC visibility push(default)
namespace aesbench {

// The whole aesbench program, over any list of backends. Returns the exit status.
// It takes over stdout and the signals that end a program, so call it from main().
// If a setting names a user's code, it forks, and returns only in the child.
int run_command_line(int argc, char** argv, const Backends& backends);

}  // namespace aesbench
#pragma GCC visibility pop
