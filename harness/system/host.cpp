#include "system/host.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <openssl/crypto.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "aesbench/cpu.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace aesbench {
namespace {

// Raise this when a change to the timed loop makes old and new measurements incomparable.
constexpr int method_version = 1;

// Empty if there is none. read_symlink() would look for the link first, which qemu does not feign.
std::string target_of_link(const std::string& link) {
  std::array<char, PATH_MAX> target{};
  const ssize_t bytes = readlink(link.c_str(), target.data(), target.size());
  return bytes > 0 ? std::string(target.data(), bytes) : "";
}

// qemu-user answers the first path with its guest, even where there is no /proc. It leaves the
// second alone.
bool runs_under_qemu_user() {
  return target_of_link("/proc/self/exe") !=
         target_of_link(fmt::format("/proc/self/task/{}/exe", gettid()));
}

// An x86 that QEMU emulates in software names its translator as the hypervisor.
bool cpu_is_qemus_translator() {
#if defined(__x86_64__)
  unsigned highest_leaf = 0;
  std::array<unsigned, 3> signature{};
  __cpuid(0x4000'0000, highest_leaf, signature[0], signature[1], signature[2]);
  return std::memcmp(signature.data(), "TCGTCGTCGTCG", sizeof signature) == 0;
#else
  return false;
#endif
}

}  // namespace

const std::string& host_description() {
  static const std::string description = [] {
    utsname system{};
    uname(&system);
    std::string text = fmt::format("cpu={};cpus={};features={};system={} {} {}-bit", cpu_name(),
                                   std::thread::hardware_concurrency(), cpu_extensions(),
                                   system.sysname, system.machine, 8 * sizeof(void*));
    for (const char* mask : {"OPENSSL_ia32cap", "OPENSSL_armcap", "OPENSSL_riscvcap"}) {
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
  static const bool emulated = runs_under_qemu_user() || cpu_is_qemus_translator();
  return emulated;
}

std::string utc_now() {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
}

}  // namespace aesbench
