#include "system/process.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <ctime>
#include <filesystem>

#include "system/files.hpp"

namespace aesbench {

std::uint64_t heap_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return std::uint64_t{heap.uordblks} + heap.hblkhd;
}

std::vector<int> other_threads() {
  std::vector<int> threads;
  std::error_code no_proc;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task", no_proc)) {
    const int thread = std::stoi(entry.path().filename());
    if (thread != gettid()) threads.push_back(thread);
  }
  return threads;
}

void settle_cpu_time(const std::vector<int>& threads) {
  for (const int thread : threads) {
    // Reading a thread's own clock does it. This is how pthread_getcpuclockid() names that clock.
    const auto clock = static_cast<clockid_t>(~static_cast<unsigned>(thread) << 3 | 6);
    timespec ignored{};
    clock_gettime(clock, &ignored);
  }
}

std::string file_in_memory(std::string_view bytes, const std::string& name) {
  const int descriptor = memfd_create("aesbench", 0);
  write_all(descriptor, bytes, name);
  return "/proc/self/fd/" + std::to_string(descriptor);
}

std::string become_program(std::vector<std::string> command) {
  std::vector<char*> argv(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) argv[i] = command[i].data();
  execvp(argv[0], argv.data());
  return std::strerror(errno);
}

void exit_at_once(int status, std::string_view to_stdout) {
  [[maybe_unused]] const ssize_t ignored = write(STDOUT_FILENO, to_stdout.data(), to_stdout.size());
  _exit(status);
}

}  // namespace aesbench
