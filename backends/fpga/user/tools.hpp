// The programs that build a user's core, and the folder that keeps what they make.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace aesbench::fpga {

// A folder of its own inside the cache, removed with all that it holds.
class Workshop {
 public:
  // Throws Unavailable if there is no cache that may be written.
  Workshop();
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop();

  std::filesystem::path cache() const { return folder_.parent_path(); }
  const std::filesystem::path& folder() const { return folder_; }

  void write(const std::filesystem::path& name, std::string_view text) const;

  // Runs a program, with no shell, and gives its standard output. Throws Unavailable if it is not
  // installed, and InputError with its first complaints if it fails.
  std::string run(std::vector<std::string> command) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace aesbench::fpga
