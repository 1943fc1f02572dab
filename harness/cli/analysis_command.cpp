// The analysis package travels inside the program as a zip archive, which Python runs directly.
// So it works from any folder, and in programs that link the harness.
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "cli/commands.hpp"
#include "embedded/aesbench_harness.hpp"
#include "system/memory_limit.hpp"
#include "system/process.hpp"

namespace aesbench {

void exec_analysis(const std::vector<std::string>& arguments) {
  // These two read few rows, and start programs that would inherit the limit.
  if (arguments[0] != "gate" && arguments[0] != "reproduce") hold_data_to_cgroup_limit();
  const std::string archive = file_in_memory(embedded::analysis_archive(), "the analysis package");
  if (!std::filesystem::exists(archive)) {
    throw Unavailable(fmt::format(
        "`{}` needs Python and /proc, and there is no /proc; mount it, or take the result files to "
        "another machine",
        arguments[0]));
  }
  setenv("AESBENCH_PROGRAM", std::filesystem::read_symlink("/proc/self/exe").c_str(), 1);

  const char* chosen = std::getenv("AESBENCH_PYTHON");
  std::vector<std::string> words = {chosen != nullptr ? chosen : "/usr/bin/python3", archive};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const std::string why_not = become_program(words);
  throw Unavailable(
      fmt::format("`{}` needs Python, and '{}' did not start: {}; install python3, or "
                  "set AESBENCH_PYTHON",
                  arguments[0], words[0], why_not));
}

}  // namespace aesbench
