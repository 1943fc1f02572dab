#include "fpga/user/tools.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "common/user_files.hpp"

namespace aesbench::fpga {
namespace {

constexpr std::size_t max_output_bytes = 256 << 20;
constexpr std::size_t complaints_shown = 3;

std::filesystem::path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache == '/') return std::filesystem::path(cache) / "aesbench/fpga";
  const char* home = std::getenv("HOME");
  if (home != nullptr && *home == '/') return std::filesystem::path(home) / ".cache/aesbench/fpga";
  throw Unavailable("fpga.core needs a cache for its build; set HOME or XDG_CACHE_HOME");
}

// As Verilator, a compiler or a linker writes it.
bool is_complaint(const std::string& line) {
  if (line.starts_with("%Error")) return !line.starts_with("%Error: Exiting due to");
  return line.find(" error: ") != std::string::npos ||
         line.find("undefined reference to") != std::string::npos;
}

std::string first_complaints(const std::string& log) {
  std::vector<std::string> found;
  std::istringstream lines(log);
  for (std::string line; found.size() < complaints_shown && std::getline(lines, line);) {
    if (is_complaint(line)) found.push_back(line);
  }
  return found.empty() ? log.substr(0, 400) : fmt::to_string(fmt::join(found, " | "));
}

}  // namespace

Workshop::Workshop() {
  const std::filesystem::path cache = cache_folder();
  std::error_code error;
  std::filesystem::create_directories(cache, error);
  std::string name = cache / "building-XXXXXX";
  if (error || mkdtemp(name.data()) == nullptr) {
    throw Unavailable(
        fmt::format("cannot write the cache '{}': {}; set XDG_CACHE_HOME", cache.string(),
                    error ? error.message() : std::generic_category().message(errno)));
  }
  folder_ = name;
}

Workshop::~Workshop() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void Workshop::write(const std::filesystem::path& name, std::string_view text) const {
  const std::filesystem::path path = folder_ / name;
  std::filesystem::create_directories(path.parent_path());
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush)) {
    throw Unavailable(fmt::format("cannot write '{}'", path.string()));
  }
}

std::string Workshop::run(std::vector<std::string> command) const {
  const std::string output = folder_ / "output";
  const std::string log = folder_ / "log";
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  constexpr int anew = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), anew, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log.c_str(), anew, 0600);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &files, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw Unavailable(fmt::format("fpga.core needs verilator and g++, but cannot run {}: {}",
                                  command[0], std::generic_category().message(error)));
  }

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0) {
    throw InputError(
        fmt::format("{} says: {}", command[0],
                    first_complaints(common::read_program_file(log, max_output_bytes))));
  }
  return common::read_program_file(output, max_output_bytes);
}

}  // namespace aesbench::fpga
