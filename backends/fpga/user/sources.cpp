#include "fpga/user/sources.hpp"

#include <algorithm>
#include <set>

#include "common/user_files.hpp"
#include "fpga/user/file_list.hpp"
#include "fpga/user/reading_order.hpp"

namespace aesbench::fpga {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_folder_entries = 10'000;

bool has_extension(const fs::path& file, const std::set<std::string>& choices) {
  std::string extension = file.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(letter));
  return choices.contains(extension);
}

struct Tree {
  std::set<fs::path> folders, sources, headers;
};

// Hidden folders hold the copies that editors and tools keep.
Tree tree_under(const fs::path& folder) {
  Tree tree;
  tree.folders.insert(folder);
  std::size_t entries = 0;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (++entries > max_folder_entries) {
      throw InputError(fmt::format("it holds more than the limit of {} files", max_folder_entries));
    }
    const fs::path& path = entry->path();
    if (path.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_directory()) {
      tree.folders.insert(path);
    } else if (entry->is_regular_file() && has_extension(path, {".v", ".sv"})) {
      tree.sources.insert(path);
    } else if (entry->is_regular_file() && has_extension(path, {".vh", ".svh"})) {
      tree.headers.insert(path);
    }
  }
  if (tree.sources.empty()) throw InputError("it holds no .v or .sv file");
  return tree;
}

// Reads files, up to the limit for all of them together.
class LimitedReader {
 public:
  std::string operator()(const fs::path& file) {
    std::string text = read_source(file);
    bytes_ += text.size();
    if (bytes_ > max_source_bytes) {
      throw InputError(
          fmt::format("it is larger than the limit of {} MiB", max_source_bytes >> 20));
    }
    return text;
  }

 private:
  std::size_t bytes_ = 0;
};

DesignFiles design_in_folder(const fs::path& folder) {
  const Tree tree = tree_under(folder);
  LimitedReader read;
  ReadingOrder order;
  for (const fs::path& file : tree.sources) order.add_source(file, read(file));
  for (const fs::path& file : tree.headers) order.add_header(file, read(file));
  DesignFiles design;
  design.sources = order.files();
  design.folders.assign(tree.folders.begin(), tree.folders.end());
  return design;
}

}  // namespace

std::string read_source(const fs::path& file) {
  if (file.string().find('$') != std::string::npos) {
    throw InputError(
        fmt::format("Verilator would read the $ in '{}' as a variable; rename it", file.string()));
  }
  std::string text;
  try {
    text = common::read_program_file(file, max_source_bytes);
  } catch (const InputError& error) {
    throw InputError(fmt::format("'{}': {}", file.string(), error.what()));
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw InputError(fmt::format("'{}' is in UTF-16; save it as UTF-8", file.string()));
  }
  return text;
}

DesignFiles find_design(const fs::path& path) {
  if (fs::is_directory(path)) return design_in_folder(path);
  DesignFiles design;
  if (has_extension(path, {".f", ".vc", ".flist"})) {
    design = read_file_list(path);
  } else {
    design.sources = {path};
  }
  LimitedReader check;
  for (const fs::path& file : design.libraries) check(file);
  for (const fs::path& file : design.sources) {
    check(file);
    if (std::ranges::count(design.folders, file.parent_path()) == 0)
      design.folders.push_back(file.parent_path());
  }
  return design;
}

std::vector<std::string> verilator_arguments(const DesignFiles& design) {
  std::vector<std::string> arguments = design.options;
  arguments.push_back(fmt::format("+libext+{}", fmt::join(design.extensions, "+")));
  for (const fs::path& folder : design.folders) arguments.push_back("-I" + folder.string());
  for (const fs::path& file : design.libraries) arguments.insert(arguments.end(), {"-v", file});
  arguments.insert(arguments.end(), design.sources.begin(), design.sources.end());
  return arguments;
}

}  // namespace aesbench::fpga
