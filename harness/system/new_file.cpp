#include "aesbench/new_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <utility>

#include "system/files.hpp"
#include "system/interrupt.hpp"

namespace aesbench {

NewFile::NewFile(std::string name, Readers readers) : name_(std::move(name)) {
  struct stat earlier {};
  const bool exists = stat(name_.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) {
    descriptor_ = open(name_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) throw_file_error("write", name_);
    return;
  }
  if (exists ? access(name_.c_str(), W_OK) != 0 : errno != ENOENT) throw_file_error("write", name_);
  destination_ = follow_links(name_);
  mode_t permissions = exists ? earlier.st_mode & 0777 : 0666;
  if (readers == Readers::owner_only) permissions = 0600;

  // Not by process number: programs in other containers, or on other hosts, may share the folder.
  draft_ =
      destination_.parent_path() / fmt::format(".aesbench-{:08x}.part", std::random_device()());
  const Uninterrupted uninterrupted;
  descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
  if (descriptor_ < 0) throw_file_error("write", name_);
  uninterrupted.remove_if_interrupted(draft_);
  // The umask is for new files. A file system without permissions refuses this, and does no harm.
  if (exists) fchmod(descriptor_, permissions);
}

NewFile::~NewFile() {
  close(descriptor_);
  if (draft_.empty()) return;
  unlink(draft_.c_str());
  Uninterrupted().forget(draft_);
}

void NewFile::write(std::string_view bytes) const { write_all(descriptor_, bytes, name_); }

void NewFile::commit() {
  if (draft_.empty()) return;
  if (fsync(descriptor_) != 0 || rename(draft_.c_str(), destination_.c_str()) != 0) {
    throw_file_error("write", name_);
  }
  Uninterrupted().forget(std::exchange(draft_, {}));
}

}  // namespace aesbench
