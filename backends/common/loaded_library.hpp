// The loader of libraries: the system's, or the one that NAME.library names. None is ever unloaded,
// since it may keep threads, or have left hooks for the program's exit.
#pragma once

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/mman.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "common/elf_file.hpp"
#include "common/user_files.hpp"

namespace aesbench::common {

inline Setting library_setting(const char* file) {
  return Setting::path("library", Setting::File::read,
                       fmt::format("a build of {} to measure instead", file));
}

inline Setting isa_setting() {
  return Setting::choice("isa", {"auto", "128"},
                         "128 makes the library use only its AES code for 128-bit vectors");
}

inline std::string read_library_file(const std::string& path) {
  constexpr std::size_t max_bytes = 1 << 30;
  return read_program_file(path, max_bytes);
}

// To follow the version in Device::versions, since two builds may share one.
inline std::string digest_pair_of_image(std::string_view image) {
  return ";library_sha256=" + sha256_in_hex(image);
}

// The same for a file. Empty without a path.
inline std::string digest_pair(const std::string& path) {
  return path.empty() ? "" : digest_pair_of_image(read_library_file(path));
}

// Throws InputError where the loader would mislead or crash. It names other faults well itself.
inline void check_library_image(std::string_view image) {
  if (!begins_as_elf(image)) return;
  Dl_info ours{};
  dladdr(reinterpret_cast<const void*>(&check_library_image), &ours);
  const auto& own = *static_cast<const NativeElfFile::Header*>(ours.dli_fbase);
  const NativeElfFile elf(image);
  // The loader would say that there is no such file.
  if (elf.header().e_ident[EI_CLASS] != own.e_ident[EI_CLASS] ||
      elf.header().e_machine != own.e_machine) {
    throw InputError("it was built for another architecture than this aesbench");
  }
  // It would map a part that is missing, and crash on reading it.
  for (const auto& segment : elf.segments()) elf.contents(segment);
}

// A library that a backend needs but does not measure, such as a driver's. A bare name is searched
// for. Throws Unavailable, with the loader's reason.
inline void* load_library(const std::string& library) {
  void* handle = dlopen(library.c_str(), RTLD_NOW);
  if (handle == nullptr) throw Unavailable(dlerror());
  return handle;
}

// From such a library.
template <typename Function>
Function load_function(const std::string& library, const char* name) {
  void* function = dlsym(load_library(library), name);
  if (function == nullptr) throw Unavailable(dlerror());
  return reinterpret_cast<Function>(function);
}

// The loader never loads one file twice, but takes a copy for another library. Gives its path.
inline std::string copy_in_memory(const std::string& path) {
  std::string copy = fmt::format("/proc/self/fd/{}", memfd_create("library", MFD_CLOEXEC));
  std::ofstream(copy, std::ios::binary) << std::ifstream(path, std::ios::binary).rdbuf();
  return copy;
}

// A library that a backend measures.
class LoadedLibrary {
 public:
  enum class Isolation {
    none,
    // Its own functions come before any of the same name in the libraries that aesbench links.
    own_first,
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
    try {
      check_library_image(read_library_file(file));
    } catch (const InputError& error) {
      refuse(backend, path, error.what());
    }
    if (isolation == Isolation::whole) {
      return {backend, path, dlmopen(LM_ID_NEWLM, file.c_str(), RTLD_NOW)};
    }
    const int binding = isolation == Isolation::own_first ? own_symbols_first : 0;
    return {backend, path, dlopen(file.c_str(), RTLD_NOW | binding)};
  }

  // The size of what find() found, or 0 if that is code.
  static std::size_t bytes_of_object(const void* address) {
    Dl_info found{};
    void* entry = nullptr;
    dladdr1(address, &found, &entry, RTLD_DL_SYMENT);
    const auto* symbol = static_cast<const ElfW(Sym)*>(entry);
    return symbol != nullptr && ELF32_ST_TYPE(symbol->st_info) == STT_OBJECT ? symbol->st_size : 0;
  }

  const std::string& path() const { return path_; }

  bool has(const char* name) const { return dlsym(handle_, name) != nullptr; }

  template <typename Function>
  void find(Function& function, const char* name) const {
    function = reinterpret_cast<Function>(dlsym(handle_, name));
    if (function == nullptr) refuse(fmt::format("it lacks {}", name));
    require_own(reinterpret_cast<const void*>(function), name);
  }

  [[noreturn]] void refuse(const std::string& why) const { refuse(backend_, path_, why); }

 private:
#if defined(AESBENCH_SANITIZE) || defined(__SANITIZE_ADDRESS__)
  static constexpr int own_symbols_first = 0;  // ASan ends a program that asks for it
#else
  static constexpr int own_symbols_first = RTLD_DEEPBIND;
#endif

  [[noreturn]] static void refuse(const char* backend, const std::string& path,
                                  const std::string& why) {
    throw InputError(fmt::format("cannot use {}.library '{}': {}", backend, path, why));
  }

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
