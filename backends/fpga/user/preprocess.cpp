#include "fpga/user/preprocess.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "aesbench/error.hpp"
#include "fpga/user/sources.hpp"
#include "fpga/user/words.hpp"

namespace aesbench::fpga {
namespace {

namespace fs = std::filesystem;
using VerilogWords = std::vector<std::string_view>;

// From the lines `line NUMBER "FILE" LEVEL.
std::set<fs::path> files_named_in(const VerilogWords& words) {
  std::set<fs::path> files;
  for (std::size_t at = 0; at + 2 < words.size(); ++at) {
    const std::string_view quoted = words[at + 2];
    if (words[at] == "`line" && quoted.size() > 2)
      files.insert(fs::absolute(quoted.substr(1, quoted.size() - 2)));
  }
  return files;
}

// Names that stand as a module's would in an instance, and that the text does not define.
std::set<std::string_view> possible_missing_modules(const VerilogWords& words) {
  std::set<std::string_view> used, defined;
  for (std::size_t at = 0; at + 1 < words.size(); ++at) {
    const std::string_view word = words[at], next = words[at + 1];
    if (word == "module" || word == "interface") defined.insert(next);
    if (is_name(word) && (is_name(next) || next == "#" || next == ".")) used.insert(word);
  }
  std::erase_if(used, [&](std::string_view name) { return defined.contains(name); });
  return used;
}

// Verilator looks for such a module in a file of its name, but not when it only preprocesses.
std::optional<fs::path> file_of_module(const DesignFiles& design, std::string_view module) {
  Paths folders = design.folders;
  folders.push_back(fs::current_path());
  for (const fs::path& folder : folders) {
    for (const std::string& extension : design.extensions) {
      fs::path file = folder / (std::string(module) + extension);
      if (std::error_code error; fs::is_regular_file(file, error)) return file;
    }
  }
  return std::nullopt;
}

// Verilator takes an include from the first folder that has it, and nobody chose our order of them.
void refuse_if_ambiguous(const DesignFiles& design, const fs::path& included,
                         std::string_view name) {
  for (const fs::path& folder : design.folders) {
    const fs::path other = folder / name;
    if (!fs::is_regular_file(other) || read_source(other) == read_source(included)) continue;
    throw InputError(fmt::format(
        "`include \"{}\" could mean '{}' or '{}'; give a list (.f) whose +incdir+ says which", name,
        included.string(), other.string()));
  }
}

void check_includes(const DesignFiles& design, const std::set<fs::path>& files) {
  std::set<std::string> names;
  for (const fs::path& file : files) {
    if (!fs::is_regular_file(file)) continue;  // a `line of the user's may name anything
    const std::string text = read_source(file);
    const VerilogWords words = verilog_words(text);
    for (std::size_t at = 0; at + 1 < words.size(); ++at) {
      const std::string_view quoted = words[at + 1];
      if (words[at] == "`include" && quoted.size() > 2)
        names.emplace(quoted.substr(1, quoted.size() - 2));
    }
  }
  for (const std::string& name : names) {
    const auto first = std::ranges::find_if(
        design.folders, [&](const fs::path& folder) { return fs::is_regular_file(folder / name); });
    if (first != design.folders.end()) refuse_if_ambiguous(design, *first / name, name);
  }
}

}  // namespace

Preprocessed preprocess(const Workshop& workshop, const DesignFiles& design) {
  std::vector<std::string> command = verilator_arguments(design);
  command.insert(command.begin(), {"verilator", "-E"});
  std::set<fs::path> files;
  for (bool found_more = true; found_more;) {
    const std::string text = workshop.run(command);
    const VerilogWords words = verilog_words(text);
    files.merge(files_named_in(words));
    found_more = false;
    for (const std::string_view module : possible_missing_modules(words)) {
      const std::optional<fs::path> file = file_of_module(design, module);
      if (!file || !files.insert(*file).second) continue;
      command.push_back(*file);
      found_more = true;
    }
  }
  if (design.lists.empty()) check_includes(design, files);
  files.insert(design.lists.begin(), design.lists.end());
  command.emplace_back("-P");
  return {workshop.run(command), {files.begin(), files.end()}};
}

}  // namespace aesbench::fpga
