#include "fpga/trace_file.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "aesbench/error.hpp"
#include "aesbench/new_file.hpp"

namespace aesbench::fpga {
namespace {

// A waveform shows the key, so only its owner may read it.
NewFile new_trace_file(const std::string& path) {
  // It is written anew for each case, which a pipe or a device cannot be.
  std::error_code error;
  if (std::filesystem::exists(path, error) && !std::filesystem::is_regular_file(path, error)) {
    throw InputError(fmt::format("cannot write fpga.trace='{}': it is not a plain file", path));
  }
  return NewFile(path, NewFile::Readers::owner_only);
}

}  // namespace

void check_trace_file(const std::string& path) { new_trace_file(path); }

void replace_trace_file(const std::string& path, std::string_view text) {
  NewFile file = new_trace_file(path);
  file.write(text);
  file.commit();
}

}  // namespace aesbench::fpga
