// All errors here are InputError, with the file's name and the system's reason.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace aesbench {

[[noreturn]] void throw_file_error(std::string_view action, const std::string& name);

void write_all(int descriptor, std::string_view bytes, const std::string& name);

// A file that exists, and whose end is written again and again.
class GrowingFile {
 public:
  explicit GrowingFile(std::string name);
  GrowingFile(const GrowingFile&) = delete;
  GrowingFile& operator=(const GrowingFile&) = delete;
  ~GrowingFile();

  void replace_from(std::uint64_t offset, std::string_view bytes) const;
  void sync() const;

 private:
  std::string name_;
  int descriptor_;
};

// Keeps stdout for print() alone: whatever a driver prints goes to stderr from now on.
void reserve_stdout();
int stdout_descriptor();

bool stdout_is_terminal();
bool stderr_is_terminal();
std::size_t stderr_columns();  // 80 where that is not known

void print(std::string_view text);
void warn(std::string_view text);

// Where a name leads, through any links, whether or not a file is there yet.
std::filesystem::path follow_links(const std::string& name);

struct FileInUse {
  std::string option;  // that names it
  std::string path;
};

struct FilesInUse {
  std::vector<FileInUse> inputs;
  std::vector<FileInUse> outputs;
};

// Refuses an output that is also an input or another option's output, under whatever name.
void refuse_overwriting(const FilesInUse& files);

}  // namespace aesbench
