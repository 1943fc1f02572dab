// All errors here are InputError, with the file's name and the system's reason.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace aesbench {

[[noreturn]] void throw_file_error(std::string_view action, const std::string& name);

void write_all(int descriptor, std::string_view bytes, const std::string& name);

// Keeps stdout for print() alone: whatever a driver prints goes to stderr from now on.
void reserve_stdout();
int stdout_descriptor();

void print(std::string_view text);
void warn(std::string_view text);

// As InputFile::text().
std::string read_text_file(const std::string& name, std::size_t max_bytes);

// Where a name leads, through any links, whether or not a file is there yet.
std::filesystem::path follow_links(const std::string& name);

// A file that takes its name only on commit(), so that a failure leaves the earlier one alone.
// A device or a pipe is written directly.
class NewFile {
 public:
  explicit NewFile(std::string name);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  void write(std::string_view bytes) const { write_all(descriptor_, bytes, name_); }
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
