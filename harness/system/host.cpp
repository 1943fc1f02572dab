#include "system/host.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <openssl/crypto.h>
#include <sys/utsname.h>

#include <cstdlib>
#include <filesystem>
#include <thread>

#include "aesbench/cpu.hpp"

namespace aesbench {
namespace {

// Raise this when a change to the timed loop makes old and new measurements incomparable.
constexpr int method_version = 1;

// Empty where there is no /proc.
std::filesystem::path target_of_link(const char* link) {
  std::error_code ignored;
  return std::filesystem::read_symlink(link, ignored);
}

}  // namespace

const std::string& host_description() {
  static const std::string description = [] {
    utsname system{};
    uname(&system);
    std::string text = fmt::format("cpu={};cpus={};features={};system={} {} {}-bit", cpu_name(),
                                   std::thread::hardware_concurrency(), cpu_extensions(),
                                   system.sysname, system.machine, 8 * sizeof(void*));
    for (const char* mask : {"OPENSSL_ia32cap", "OPENSSL_armcap"}) {
      if (const char* value = std::getenv(mask)) text += fmt::format(";{}={}", mask, value);
    }
    return text;
  }();
  return description;
}

const std::string& harness_versions() {
  static const std::string versions =
      fmt::format("aesbench={};method={};compiler={};build={};benchmark={};reference=OpenSSL {}",
                  AESBENCH_VERSION, method_version, AESBENCH_COMPILER, AESBENCH_BUILD,
                  AESBENCH_BENCHMARK_VERSION, OpenSSL_version(OPENSSL_VERSION_STRING));
  return versions;
}

bool host_is_emulated() {
  // qemu-user redirects the first path to its guest; the second leads to qemu itself.
  static const bool emulated = [] {
    const std::filesystem::path running = target_of_link("/proc/thread-self/exe");
    return !running.empty() && running != target_of_link("/proc/self/exe");
  }();
  return emulated;
}

std::string utc_now() {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
}

}  // namespace aesbench
