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
namespace {

constexpr mode_t owner_permissions = 0600;
constexpr const char* open_files = "/proc/self/fd";

}  // namespace

NewFile::NewFile(std::string name, Readers readers) : name_(std::move(name)) {
  begin(readers == Readers::owner_only ? owner_permissions : 0777);
}

NewFile::NewFile(std::string name, int source) : name_(std::move(name)) {
  struct stat of_source {};
  const bool is_plain_file = fstat(source, &of_source) == 0 && S_ISREG(of_source.st_mode);
  begin(owner_permissions | (is_plain_file ? of_source.st_mode & 0777 : 0));

  struct stat made {};
  if (destination_.empty() || fstat(descriptor_, &made) != 0) return;
  if (made.st_gid == of_source.st_gid) return;
  // The group is another, so anyone but the owner gets only what the source gives to everyone.
  const mode_t of_everyone = (of_source.st_mode & S_IRWXO) & (of_source.st_mode & S_IRWXG) >> 3;
  fchmod(descriptor_, made.st_mode & (S_IRWXU | of_everyone << 3 | of_everyone));
}

// Not by process number: programs in other containers, or on other hosts, may share the folder.
std::string NewFile::new_draft_name() const {
  return destination_.parent_path() / fmt::format(".aesbench-{:08x}.part", std::random_device()());
}

void NewFile::begin(unsigned most_permissions) {
  struct stat earlier {};
  const bool exists = stat(name_.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) {
    descriptor_ = open(name_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) throw_file_error("write", name_);
    return;
  }
  if (exists ? access(name_.c_str(), W_OK) != 0 : errno != ENOENT) throw_file_error("write", name_);
  destination_ = follow_links(name_);
  const mode_t permissions = (exists ? earlier.st_mode : 0666) & most_permissions;

  if (access(open_files, X_OK) == 0) {
    descriptor_ =
        open(destination_.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, permissions);
  }
  // NFS and FAT have no files without names.
  if (descriptor_ < 0) {
    const std::string draft = new_draft_name();
    const Uninterrupted uninterrupted;
    descriptor_ = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
    if (descriptor_ < 0) throw_file_error("write", name_);
    uninterrupted.remove_if_interrupted(draft_ = draft);
  }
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
  if (destination_.empty()) return;
  if (fsync(descriptor_) != 0) throw_file_error("write", name_);
  const Uninterrupted uninterrupted;
  if (draft_.empty()) {
    // A link cannot replace a file, so it goes by way of a draft's name.
    const std::string draft = new_draft_name();
    const std::string nameless = fmt::format("{}/{}", open_files, descriptor_);
    if (linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      throw_file_error("write", name_);
    }
    draft_ = draft;
  }
  if (rename(draft_.c_str(), destination_.c_str()) != 0) throw_file_error("write", name_);
  uninterrupted.forget(std::exchange(draft_, {}));
}

}  // namespace aesbench
