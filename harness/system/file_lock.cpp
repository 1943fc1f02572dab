#include "system/file_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "aesbench/error.hpp"
#include "system/files.hpp"
#include "system/interrupt.hpp"

namespace aesbench {
namespace {

// Its last owner may have removed the file between our opening it and our locking it.
bool still_has_its_name(int descriptor, const std::string& name) {
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor, &opened) == 0 && stat(name.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

std::string lock_name_of(const std::string& name) {
  const std::filesystem::path path = follow_links(name);
  return path.parent_path() / ("." + path.filename().string() + ".lock");
}

}  // namespace

void FileLock::break_lock_on(const std::string& name) { unlink(lock_name_of(name).c_str()); }

FileLock::FileLock(const std::string& name) : lock_name_(lock_name_of(name)) {
  const Uninterrupted uninterrupted;
  for (;; close(descriptor_)) {
    descriptor_ = open(lock_name_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor_ < 0) throw_file_error("write", name);
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) {
        warn(fmt::format("the file system of '{}' has no locks; let only one run write it", name));
        break;
      }
      close(descriptor_);
      throw InputError(fmt::format(
          "another aesbench is writing '{}'; wait for it, or name another --output", name));
    }
    if (still_has_its_name(descriptor_, lock_name_)) break;
  }
  uninterrupted.remove_if_interrupted(lock_name_);
}

FileLock::~FileLock() {
  const Uninterrupted uninterrupted;
  uninterrupted.forget(lock_name_);
  unlink(lock_name_.c_str());
  close(descriptor_);
}

}  // namespace aesbench
