#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)
namespace aesbench {

// A file that takes its name only on commit(), so that a failure leaves the earlier one alone.
// Until then it has none, where the file system allows, so even SIGKILL leaves nothing behind.
// A device or a pipe is written directly. Errors are InputError, with the system's reason.
class NewFile {
 public:
  enum class Readers { as_before, owner_only };

  explicit NewFile(std::string name, Readers readers = Readers::as_before);
  // For what is made from the open file `source`: nobody may use it who may not use that.
  NewFile(std::string name, int source);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  void write(std::string_view bytes) const;
  void commit();

  // Where the name leads, through any links.
  const std::filesystem::path& destination() const { return destination_; }

 private:
  void begin(unsigned most_permissions);
  std::string new_draft_name() const;

  std::string name_;
  std::filesystem::path destination_;
  std::string draft_;  // empty while the file has no name at all
  int descriptor_ = -1;
};

}  // namespace aesbench
#pragma GCC visibility pop
