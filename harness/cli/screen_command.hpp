// What `profile` and `capacity` share: they print one screen at the end, and save ordinary rows.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/recorder.hpp"

namespace aesbench {

struct ScreenCommand {
  std::size_t steps = 1;
  std::vector<std::string> reasons_for_absence;
  // Of what has been found so far, since the run may be interrupted.
  std::function<std::string(bool markdown)> screen;
  std::function<void(const Progress&, Recorder&)> work;
};

// Gives the exit status.
int run_screen_command(const ScreenCommand& command, const SweepOptions& options);

}  // namespace aesbench
