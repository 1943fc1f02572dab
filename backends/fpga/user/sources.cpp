#include "fpga/user/sources.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "common/user_files.hpp"

namespace aesbench::fpga {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_folder_entries = 10'000;
constexpr std::string_view name_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

bool is_verilog(const fs::path& file) {
  std::string extension = file.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(letter));
  return extension == ".v" || extension == ".sv";
}

// Hidden folders hold the copies that editors and tools keep.
std::set<fs::path> verilog_under(const fs::path& folder) {
  std::set<fs::path> files;
  std::size_t entries = 0;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (++entries > max_folder_entries) {
      throw InputError(fmt::format("it holds more than the limit of {} files", max_folder_entries));
    }
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file() && is_verilog(entry->path())) {
      files.insert(entry->path());
    }
  }
  if (files.empty()) throw InputError("it holds no .v or .sv file");
  return files;
}

// Verilator must read a package before whatever uses it, which may be another package.
class ReadingOrder {
 public:
  void add(const fs::path& file, const std::string& text) {
    files_.push_back(file);
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      std::ranges::replace(line, ';', ' ');
      std::istringstream words(line);
      std::string keyword, name;
      if (words >> keyword >> name && keyword == "package") file_of_package_[name] = file;
    }
    for (std::size_t end = 0; (end = text.find("::", end + 1)) != std::string::npos;) {
      const std::size_t start = text.find_last_not_of(name_letters, end - 1) + 1;
      packages_used_[file].insert(text.substr(start, end - start));
    }
  }

  // Every package comes early, since a file may use one only through what it includes.
  std::vector<std::string> files() {
    for (const auto& [package, file] : file_of_package_) list(file);
    for (const fs::path& file : files_) list(file);
    return in_order_;
  }

 private:
  void list(const fs::path& file) {
    if (!seen_.insert(file).second) return;
    for (const std::string& package : packages_used_[file]) {
      if (file_of_package_.contains(package)) list(file_of_package_.at(package));
    }
    in_order_.push_back(file);
  }

  std::vector<fs::path> files_;
  std::map<fs::path, std::set<std::string>> packages_used_;
  std::map<std::string, fs::path> file_of_package_;
  std::set<fs::path> seen_;
  std::vector<std::string> in_order_;
};

}  // namespace

std::vector<std::string> source_arguments(const fs::path& path) {
  std::set<std::string> includes;
  ReadingOrder order;
  std::size_t bytes = 0;
  if (fs::is_directory(path)) includes.insert("-I" + path.string());
  for (const fs::path& file : fs::is_directory(path) ? verilog_under(path) : std::set{path}) {
    if (file.string().find('$') != std::string::npos) {
      throw InputError(fmt::format("Verilator takes the $ in '{}' for a variable", file.string()));
    }
    const std::string text = common::read_program_file(file, max_source_bytes);
    bytes += text.size();
    if (bytes > max_source_bytes) {
      throw InputError(
          fmt::format("it is larger than the limit of {} MiB", max_source_bytes >> 20));
    }
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
      throw InputError(fmt::format("'{}' is in UTF-16; save it as UTF-8", file.string()));
    }
    order.add(file, text);
    includes.insert("-I" + file.parent_path().string());
  }
  std::vector<std::string> arguments = order.files();
  arguments.insert(arguments.begin(), includes.begin(), includes.end());
  return arguments;
}

}  // namespace aesbench::fpga
