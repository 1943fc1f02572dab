#include "dpdk/library.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <atomic>
#include <deque>
#include <filesystem>
#include <mutex>
#include <utility>

#include "common/loaded_library.hpp"

namespace aesbench::dpdk {
namespace {

// Each November's release begins the next year's binary interface.
constexpr int abi_version = RTE_VER_YEAR + (RTE_VER_MONTH == 11 ? 1 : 0);

struct Log {
  std::mutex mutex;
  std::deque<std::string> last_lines;
};

// Never destroyed, since DPDK's threads outlive main().
Log& dpdks_log() {
  static Log& log = *new Log;
  return log;
}

ssize_t keep_log_line(void*, const char* text, std::size_t bytes) {
  constexpr std::size_t most_lines = 3;
  std::string line(text, bytes);
  std::ranges::replace(line, '\n', ' ');
  line.erase(line.find_last_not_of(' ') + 1);
  if (line.find(no_folder) != std::string::npos) return static_cast<ssize_t>(bytes);
  Log& log = dpdks_log();
  const std::lock_guard lock(log.mutex);
  log.last_lines.push_back(line);
  if (log.last_lines.size() > most_lines) log.last_lines.pop_front();
  return static_cast<ssize_t>(bytes);
}

// DPDK would load them itself as it starts, but we must know its drivers and buses before that.
void load_drivers() {
  const std::string ending = fmt::format(".so.{}", abi_version);
  std::error_code is_missing;
  for (const auto& file : std::filesystem::directory_iterator(RTE_EAL_PMD_PATH, is_missing)) {
    if (file.path().string().ends_with(ending)) common::load_library(file.path());
  }
}

Library load_dpdk() {
  const Library library;
  cookie_io_functions_t functions{};
  functions.write = keep_log_line;
  library.openlog_stream(fopencookie(nullptr, "w", functions));
  load_drivers();
  return library;
}

}  // namespace

void* find_in_dpdk(const char* name) {
  // The search goes on into what a library uses, and cryptodev uses all the others.
  const char* library = name == std::string_view("rte_vdev_init") ? "bus_vdev" : "cryptodev";
  try {
    return common::load_function<void*>(fmt::format("librte_{}.so.{}", library, abi_version), name);
  } catch (const Unavailable& error) {
    throw Unavailable(fmt::format(
        "install DPDK {}.{:02}, with Debian's libdpdk-dev or `scripts/run --with dpdk` ({})",
        RTE_VER_YEAR, RTE_VER_MONTH, error.what()));
  }
}

const Library& rte() {
  static Library library = load_dpdk();
  return library;
}

std::string with_dpdks_words(const std::string& ours) {
  Log& log = dpdks_log();
  const std::lock_guard lock(log.mutex);
  const std::deque<std::string> lines = std::exchange(log.last_lines, {});
  return lines.empty() ? ours : fmt::format("{} (DPDK says: {})", ours, fmt::join(lines, " / "));
}

std::string unique_name(const std::string& prefix) {
  static std::atomic<std::uint64_t> count = 0;
  return fmt::format("{}_{:x}", prefix, count++);
}

}  // namespace aesbench::dpdk
