#include "system/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include "aesbench/error.hpp"
#include "system/input_file.hpp"
#include "system/interrupt.hpp"

namespace aesbench {
namespace {

int reserved_stdout = STDOUT_FILENO;

}  // namespace

void throw_file_error(std::string_view action, const std::string& name) {
  throw InputError(fmt::format("cannot {} '{}': {}; check the path, its permissions and free space",
                               action, name, std::strerror(errno)));
}

void write_all(int descriptor, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0) throw_file_error("write", name);
    bytes.remove_prefix(written);
  }
}

void reserve_stdout() {
  reserved_stdout = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

int stdout_descriptor() { return reserved_stdout; }

void print(std::string_view text) { write_all(reserved_stdout, text, "standard output"); }

void warn(std::string_view text) {
  std::fputs(fmt::format("aesbench: {}\n", text).c_str(), stderr);
}

std::string read_text_file(const std::string& name, std::size_t max_bytes) {
  return InputFile(name).text(max_bytes);
}

std::filesystem::path follow_links(const std::string& name) {
  std::error_code error;
  auto path = std::filesystem::weakly_canonical(std::filesystem::absolute(name), error);
  errno = error.value();
  if (error) throw_file_error("write", name);
  return path;
}

NewFile::NewFile(std::string name) : name_(std::move(name)) {
  struct stat earlier {};
  const bool exists = stat(name_.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) {
    descriptor_ = open(name_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) throw_file_error("write", name_);
    return;
  }
  if (exists ? access(name_.c_str(), W_OK) != 0 : errno != ENOENT) throw_file_error("write", name_);
  destination_ = follow_links(name_);
  // Not by process number: programs in other containers, or on other hosts, may share the folder.
  const std::string draft =
      destination_.parent_path() / fmt::format(".aesbench-{:08x}.part", std::random_device()());
  const Uninterrupted uninterrupted;
  descriptor_ = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                     exists ? earlier.st_mode & 0777 : 0666);
  if (descriptor_ < 0) throw_file_error("write", name_);
  uninterrupted.last_words().files_to_remove.push_back(draft_ = draft);
}

NewFile::~NewFile() {
  close(descriptor_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

void NewFile::commit() {
  if (draft_.empty()) return;
  if (fsync(descriptor_) != 0 || rename(draft_.c_str(), destination_.c_str()) != 0) {
    throw_file_error("write", name_);
  }
  draft_.clear();
}

}  // namespace aesbench
