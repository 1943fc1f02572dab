// A library that is loaded at run time: the system's, or the one that NAME.library names.
#pragma once

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "common/user_files.hpp"

namespace aesbench::common {

inline Setting library_setting(const char* file) {
  return Setting::path("library", Setting::File::read,
                       fmt::format("a build of {} to measure instead", file));
}

inline Setting isa_setting() {
  return Setting::choice("isa", {"auto", "128"}, "128 holds the library to AES on 128-bit vectors");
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

// Never unloaded, since a library may have left hooks for the program's exit.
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
    if (is_for_another_machine(file)) {
      refuse(backend, path, "it was built for another architecture than this aesbench");
    }
    if (is_cut_short(file)) refuse(backend, path, "the file is cut short");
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

  // The loader would say that there is no such file.
  static bool is_for_another_machine(const std::string& file) {
    Dl_info ours{};
    dladdr(reinterpret_cast<const void*>(&is_for_another_machine), &ours);
    const auto& own = *static_cast<const ElfW(Ehdr)*>(ours.dli_fbase);
    ElfW(Ehdr) header{};
    std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
    return std::equal(own.e_ident, own.e_ident + SELFMAG, header.e_ident) &&
           (header.e_ident[EI_CLASS] != own.e_ident[EI_CLASS] || header.e_machine != own.e_machine);
  }

  // The loader would map the missing part, and crash on reading it.
  static bool is_cut_short(const std::string& file) {
    std::ifstream in(file, std::ios::binary);
    const auto read_at = [&](std::uint64_t offset, auto& record) {
      in.seekg(static_cast<std::streamoff>(offset));
      return in.read(reinterpret_cast<char*>(&record), sizeof record).good();
    };
    ElfW(Ehdr) header{};
    if (!read_at(0, header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return false;
    for (std::size_t i = 0; i < header.e_phnum; ++i) {
      ElfW(Phdr) segment{};
      if (!read_at(header.e_phoff + i * sizeof segment, segment)) return true;
      char last_byte = 0;
      const bool is_mapped = segment.p_type == PT_LOAD && segment.p_filesz > 0;
      if (is_mapped && !read_at(segment.p_offset + segment.p_filesz - 1, last_byte)) return true;
    }
    return false;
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
