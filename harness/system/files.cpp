#include "system/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "aesbench/error.hpp"

namespace aesbench {
namespace {

int reserved_stdout = STDOUT_FILENO;

// A terminal or a pipe may well be both read and written.
bool is_one_plain_file(const std::string& one, const std::string& other) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(one, ignored) &&
         std::filesystem::equivalent(one, other, ignored);
}

bool would_be_one_file(const std::string& one, const std::string& other) {
  std::error_code ignored;
  if (std::filesystem::exists(one, ignored)) return is_one_plain_file(one, other);
  return follow_links(one) == follow_links(other);
}

[[noreturn]] void refuse_clash(const FileInUse& output, const FileInUse& other) {
  throw InputError(fmt::format("{} would write over '{}', the file of {}; name another file",
                               output.option, other.path, other.option));
}

}  // namespace

void throw_file_error(std::string_view action, const std::string& name) {
  const int error = errno;
  const bool is_full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  throw InputError(fmt::format("cannot {} '{}': {}; check {}", action, name, std::strerror(error),
                               is_full ? "the free space" : "the path and its permissions"));
}

void write_all(int descriptor, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0) throw_file_error("write", name);
    bytes.remove_prefix(written);
  }
}

GrowingFile::GrowingFile(std::string name)
    : name_(std::move(name)), descriptor_(open(name_.c_str(), O_WRONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) throw_file_error("write", name_);
}

GrowingFile::~GrowingFile() { close(descriptor_); }

void GrowingFile::replace_from(std::uint64_t offset, std::string_view bytes) const {
  lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET);
  write_all(descriptor_, bytes, name_);
  if (ftruncate(descriptor_, static_cast<off_t>(offset + bytes.size())) != 0) {
    throw_file_error("write", name_);
  }
}

void GrowingFile::sync() const {
  if (fsync(descriptor_) != 0) throw_file_error("write", name_);
}

void reserve_stdout() {
  reserved_stdout = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

int stdout_descriptor() { return reserved_stdout; }

bool stdout_is_terminal() { return isatty(reserved_stdout) == 1; }

bool stderr_is_terminal() { return isatty(STDERR_FILENO) == 1; }

std::size_t stderr_columns() {
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  return window.ws_col > 1 ? window.ws_col : 80;
}

void print(std::string_view text) { write_all(reserved_stdout, text, "standard output"); }

void warn(std::string_view text) {
  std::fputs(fmt::format("aesbench: {}\n", text).c_str(), stderr);
}

std::filesystem::path follow_links(const std::string& name) {
  std::error_code error;
  auto path = std::filesystem::weakly_canonical(std::filesystem::absolute(name), error);
  errno = error.value();
  if (error) throw_file_error("write", name);
  return path;
}

void refuse_overwriting(const FilesInUse& files) {
  for (const FileInUse& output : files.outputs) {
    for (const FileInUse& input : files.inputs) {
      if (is_one_plain_file(output.path, input.path)) refuse_clash(output, input);
    }
    for (const FileInUse& other : files.outputs) {
      const bool clashes =
          other.option != output.option && would_be_one_file(output.path, other.path);
      if (clashes) refuse_clash(output, other);
    }
  }
}

}  // namespace aesbench
