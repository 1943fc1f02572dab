// What the supervisor says and saves when a user's code has ended its worker.
#pragma once

#include "cli/commands.hpp"
#include "system/supervisor.hpp"

namespace aesbench {

// In the worker, before each step of a case.
void post_row_of(const Case& what);

// Completes the output, with a `failed` row if the culprit is a case of the sweep.
[[noreturn]] void end_after(const Mishap& mishap, const SweepOptions& options);

}  // namespace aesbench
