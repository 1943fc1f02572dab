#include "fpga/trace_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "aesbench/error.hpp"

namespace aesbench::fpga {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const std::string& path, std::string_view why) {
  throw InputError(fmt::format("cannot write the waveform fpga.trace='{}': {}", path, why));
}

std::string last_error() { return std::generic_category().message(errno); }

// Where the path leads, through any links.
fs::path destination_of(const std::string& path) {
  std::error_code error;
  fs::path destination = fs::weakly_canonical(fs::absolute(path), error);
  if (error) refuse(path, error.message());
  if (fs::exists(destination, error)) {
    if (!fs::is_regular_file(destination, error)) refuse(path, "it is not a plain file");
    if (access(destination.c_str(), W_OK) != 0) refuse(path, last_error());
  }
  if (access((destination.parent_path() / ".").c_str(), W_OK) != 0) refuse(path, last_error());
  return destination;
}

}  // namespace

void check_trace_file(const std::string& path) { destination_of(path); }

void replace_trace_file(const std::string& path, std::string_view text) {
  const fs::path destination = destination_of(path);
  // mkstemp lets only the owner read it, which suits a file that shows the key.
  std::string draft = destination.string() + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) refuse(path, last_error());
  for (ssize_t count = 0; !text.empty(); text.remove_prefix(count)) {
    count = write(descriptor, text.data(), text.size());
    if (count <= 0) break;
  }
  if (close(descriptor) == 0 && text.empty() && rename(draft.c_str(), destination.c_str()) == 0) {
    return;
  }
  const std::string why = last_error();
  unlink(draft.c_str());
  refuse(path, why);
}

}  // namespace aesbench::fpga
