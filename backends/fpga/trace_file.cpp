#include "fpga/trace_file.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <iomanip>

#include "aesbench/error.hpp"
#include "aesbench/new_file.hpp"

namespace aesbench::fpga {
namespace {

// The design may read any file as it runs, by $readmemh, so only a waveform is safe to replace.
bool is_waveform_or_empty(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::exists(path, error) || std::filesystem::is_empty(path, error)) return true;
  std::string word;
  std::ifstream(path) >> std::setw(16) >> word;
  return word == "$version" || word == "$date" || word == "$timescale";
}

// A waveform shows the key, so only its owner may read it.
NewFile new_trace_file(const std::string& path) {
  // It is written anew for each case, which a pipe or a device cannot be.
  std::error_code error;
  if (std::filesystem::exists(path, error) && !std::filesystem::is_regular_file(path, error)) {
    throw InputError(fmt::format("cannot write fpga.trace='{}': it is not a plain file", path));
  }
  if (!is_waveform_or_empty(path)) {
    throw InputError(fmt::format(
        "fpga.trace='{}' would replace a file that is not a waveform; pick another name", path));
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
