#include "cli/commands.hpp"
#include "plan/user_files.hpp"

namespace aesbench {
namespace {

// A shell may have opened a file as either stream.
FileInUse file_or_stream(const char* option, const std::string& name, const char* stream) {
  return {option, name == "-" ? stream : name};
}

}  // namespace

FilesInUse files_of(const Backends& backends, const SweepOptions& options) {
  FilesInUse files = files_of_plan(backends, options.plan);
  if (!options.output.empty()) files.outputs.push_back({"--output", options.output});
  return files;
}

FilesInUse files_of(const Backends& backends, const VerifyOptions& options) {
  FilesInUse files = files_of_settings(backends, options.settings);
  for (const std::string& name : options.files) files.inputs.push_back({"verify", name});
  return files;
}

FilesInUse files_of(const Backends& backends, const EncOptions& options) {
  FilesInUse files = files_of_settings(backends, options.settings);
  files.inputs.push_back(file_or_stream("--in", options.in, "/dev/stdin"));
  files.inputs.push_back({"--key-file", options.key_file});
  files.outputs.push_back(file_or_stream("--out", options.out, "/dev/stdout"));
  return files;
}

FilesInUse files_of(const Backends& backends, const DumpOptions& options) {
  FilesInUse files = files_of_settings(backends, options.settings);
  files.outputs.push_back(file_or_stream("--output", options.output, "/dev/stdout"));
  return files;
}

}  // namespace aesbench
