// The files that BACKEND.program names.
#pragma once

#include <fmt/format.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "common/user_files.hpp"

namespace aesbench::common {

// A probe reports a file's digest, so the contexts that follow it must run those very bytes, even
// if the file has changed since. Both methods give null if the settings name no program.
template <typename Program>
class UserPrograms {
 public:
  struct File {
    Program program;
    std::string digest_pair;  // for Device::versions
  };
  using Parse = Program (*)(std::string_view);

  UserPrograms(const char* backend, std::size_t max_bytes, Parse parse)
      : backend_(backend), max_bytes_(max_bytes), parse_(parse) {}

  // For probe().
  std::shared_ptr<const File> read_anew(const std::string& kernel, const Settings& settings) {
    if (settings.text("program").empty()) return nullptr;
    const std::lock_guard guard(mutex_);
    auto file = read(settings.text("program"));
    probed_[{kernel, settings.given()}] = file;
    return file;
  }

  // For open() and dump(). Without an earlier probe, it is the file as it is now.
  std::shared_ptr<const File> as_probed(const std::string& kernel, const Settings& settings) {
    if (settings.text("program").empty()) return nullptr;
    const std::lock_guard guard(mutex_);
    const auto found = probed_.find({kernel, settings.given()});
    return found != probed_.end() ? found->second : read(settings.text("program"));
  }

 private:
  using KernelAndSettings = std::pair<std::string, std::map<std::string, std::string, std::less<>>>;

  std::shared_ptr<const File> read(const std::string& path) {
    try {
      const std::string contents = read_program_file(path, max_bytes_);
      const std::string digest = sha256_in_hex(contents);
      if (auto known = by_digest_[digest].lock()) return known;
      auto file = std::make_shared<const File>(File{parse_(contents), "program_sha256=" + digest});
      by_digest_[digest] = file;
      return file;
    } catch (const InputError& error) {
      throw InputError(fmt::format("cannot use {}.program '{}': {}", backend_, path, error.what()));
    }
  }

  const char* backend_;
  std::size_t max_bytes_;
  Parse parse_;
  std::mutex mutex_;
  std::map<KernelAndSettings, std::shared_ptr<const File>> probed_;
  std::map<std::string, std::weak_ptr<const File>> by_digest_;  // one copy for all of a sweep
};

}  // namespace aesbench::common
