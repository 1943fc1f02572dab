// A build of a peer library, loaded at run time: the system's, or the one that NAME.library names.
#pragma once

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "common/user_files.hpp"

namespace aesbench::common {

inline Setting library_setting(const char* file) {
  return Setting::text("library", "", fmt::format("a build of {} to measure instead", file));
}

inline Setting isa_setting() {
  return Setting::choice("isa", {"auto", "128"}, "128 holds the library to AES on 128-bit vectors");
}

// To follow the version in Device::versions, since two builds may share one. Empty without a path.
inline std::string digest_pair(const std::string& path) {
  constexpr std::size_t max_bytes = 1 << 30;
  return path.empty() ? "" : ";library_sha256=" + sha256_in_hex(read_program_file(path, max_bytes));
}

// Never unloaded, since a library may have left hooks for the program's exit.
class LoadedLibrary {
 public:
  enum class Isolation {
    none,
    // With copies of its own of all that it needs, so that nothing binds to the system's build.
    // It then has a second C library, which suits only code that keeps no data for each thread.
    whole,
  };

  // The one that this program was linked with, by an address in it.
  static LoadedLibrary linked(const char* backend, const void* address) {
    Dl_info found{};
    if (dladdr(address, &found) == 0) {
      throw Unavailable(fmt::format("cannot find the file of {}'s library", backend));
    }
    return {backend, found.dli_fname, dlopen(found.dli_fname, RTLD_NOW)};
  }

  // Only that file: the loader would search for a bare name. Throws InputError.
  static LoadedLibrary at(const char* backend, const std::string& path, Isolation isolation) {
    const std::string file = std::filesystem::absolute(path);
    void* handle = isolation == Isolation::whole ? dlmopen(LM_ID_NEWLM, file.c_str(), RTLD_NOW)
                                                 : dlopen(file.c_str(), RTLD_NOW);
    return {backend, path, handle};
  }

  const std::string& path() const { return path_; }

  template <typename Function>
  void find(Function& function, const char* name) const {
    function = reinterpret_cast<Function>(dlsym(handle_, name));
    if (function == nullptr) refuse(fmt::format("it lacks {}", name));
    require_own(reinterpret_cast<const void*>(function), name);
  }

  [[noreturn]] void refuse(const std::string& why) const {
    throw InputError(fmt::format("cannot use {}.library '{}': {}", backend_, path_, why));
  }

 private:
  LoadedLibrary(const char* backend, std::string path, void* handle)
      : backend_(backend), path_(std::move(path)), handle_(handle) {
    if (handle == nullptr) refuse(dlerror());
  }

  // dlsym() also searches what a library uses, and the row would then name a file that did not run.
  void require_own(const void* symbol, const char* name) const {
    Dl_info found{};
    void *owner = nullptr, *own = nullptr;
    dladdr1(symbol, &found, &owner, RTLD_DL_LINKMAP);
    dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&own));
    if (owner != own) refuse(fmt::format("it only borrows {} from another library", name));
  }

  const char* backend_;
  std::string path_;
  void* handle_;
};

// Makes a `Calls` from each distinct set of words once, and keeps it for good.
template <typename Calls, typename... Words>
const Calls& load_once(const Words&... words) {
  static std::mutex mutex;
  static auto& loaded = *new std::map<std::tuple<Words...>, Calls>;
  const std::lock_guard lock(mutex);
  return loaded.try_emplace({words...}, words...).first->second;
}

}  // namespace aesbench::common
