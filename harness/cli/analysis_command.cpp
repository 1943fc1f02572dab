// The analysis package travels inside the program as a zip archive, which Python runs directly.
// So it works from any folder, and in programs that link the harness.
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "cli/commands.hpp"
#include "embedded/aesbench_harness.hpp"
#include "system/files.hpp"
#include "system/memory_limit.hpp"

namespace aesbench {

namespace {

// Past a control group's limit Linux kills; past this one Python gets an error that it can report.
void hold_data_to_cgroup_limit() {
  rlimit data{};
  getrlimit(RLIMIT_DATA, &data);
  data.rlim_cur =
      std::min<std::uint64_t>(data.rlim_cur, cgroup_memory_limit().value_or(UINT64_MAX));
  setrlimit(RLIMIT_DATA, &data);
}

}  // namespace

void exec_analysis(const std::vector<std::string>& arguments) {
  // These two read few rows, and start programs that would inherit the limit.
  if (arguments[0] != "gate" && arguments[0] != "reproduce") hold_data_to_cgroup_limit();
  const int archive = memfd_create("aesbench-analysis", 0);
  write_all(archive, embedded::analysis_archive(), "the analysis package");
  setenv("AESBENCH_PROGRAM", std::filesystem::read_symlink("/proc/self/exe").c_str(), 1);

  const char* chosen = std::getenv("AESBENCH_PYTHON");
  std::vector<std::string> words = {chosen != nullptr ? chosen : "/usr/bin/python3",
                                    fmt::format("/proc/self/fd/{}", archive)};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  execvp(argv[0], argv.data());
  throw Unavailable(
      fmt::format("`{}` needs Python, and '{}' did not start: {}; install python3, or "
                  "set AESBENCH_PYTHON",
                  arguments[0], words[0], std::strerror(errno)));
}

}  // namespace aesbench
