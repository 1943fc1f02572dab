#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)
namespace aesbench {

// A file that takes its name only on commit(), so that a failure leaves the earlier one alone.
// A device or a pipe is written directly. Errors are InputError, with the system's reason.
class NewFile {
 public:
  enum class Readers { as_before, owner_only };

  explicit NewFile(std::string name, Readers readers = Readers::as_before);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  void write(std::string_view bytes) const;
  void commit();

  // Where the name leads, through any links.
  const std::filesystem::path& destination() const { return destination_; }

 private:
  std::string name_;
  std::filesystem::path destination_;
  std::string draft_;
  int descriptor_ = -1;
};

}  // namespace aesbench
#pragma GCC visibility pop
