#include "fpga/user/reading_order.hpp"

#include <fmt/format.h>

#include "aesbench/error.hpp"
#include "fpga/user/words.hpp"

namespace aesbench::fpga {

namespace fs = std::filesystem;

void ReadingOrder::add_source(const fs::path& file, std::string_view text) {
  files_[file].is_source = true;
  scan(files_[file], text);
  for (const std::string& package : files_[file].packages) file_of_package_[package] = file;
}

void ReadingOrder::add_header(const fs::path& file, std::string_view text) {
  scan(files_[file], text);
}

void ReadingOrder::scan(File& file, std::string_view text) {
  const std::vector<std::string_view> words = verilog_words(text);
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string_view word = words[at];
    const std::string next(at + 1 < words.size() ? words[at + 1] : "");
    if (word == "module" || word == "interface" || word == "package") file.has_code = true;
    if (word == "package") file.packages.insert(next);
    if (next == "::") file.packages_used.emplace(word);
    if (word == "`include" && next.size() > 2) {
      included_names_.insert(fs::path(next.substr(1, next.size() - 2)).filename());
    } else if (word == "`define" && !next.empty()) {
      const std::string_view rest = text.substr(words[at + 1].end() - text.begin());
      std::string value;
      for (const auto part : verilog_words(rest.substr(0, rest.find('\n')))) value += part;
      file.macros.emplace(next, value);
    } else if (word.starts_with('`')) {
      file.macros_used.emplace(word.substr(1));
    }
  }
}

// A file of macros alone comes before a module that happens to define the same.
void ReadingOrder::find_macros() {
  for (const auto& [path, file] : files_) {
    if (file.has_code || included_names_.contains(path.filename())) continue;
    for (const auto& [macro, value] : file.macros) {
      const fs::path& first = file_of_macro_.emplace(macro, path).first->second;
      if (file.is_source && files_.at(first).is_source &&
          files_.at(first).macros.at(macro) != value) {
        throw InputError(fmt::format(
            "'{}' and '{}' define `{} differently; name the files that you want in a list (.f)",
            first.string(), path.string(), macro));
      }
    }
  }
  for (const auto& [path, file] : files_) {
    if (!file.is_source) continue;
    for (const auto& [macro, value] : file.macros) file_of_macro_.emplace(macro, path);
  }
}

// Files of macros and packages come early, since a file may use one only in an `ifdef, or through
// what it includes.
Paths ReadingOrder::files() {
  find_macros();
  for (const auto& [path, file] : files_) {
    if (file.is_source && !file.has_code && !file.macros.empty()) list(path);
  }
  for (const auto& [package, path] : file_of_package_) list(path);
  for (const auto& [path, file] : files_) {
    if (file.is_source) list(path);
  }
  return in_order_;
}

void ReadingOrder::list(const fs::path& path) {
  if (!seen_.insert(path).second) return;
  const File& file = files_.at(path);
  for (const std::string& macro : file.macros_used) {
    if (!file.macros.contains(macro) && file_of_macro_.contains(macro))
      list(file_of_macro_.at(macro));
  }
  for (const std::string& package : file.packages_used) {
    if (file_of_package_.contains(package)) list(file_of_package_.at(package));
  }
  in_order_.push_back(path);
}

}  // namespace aesbench::fpga
