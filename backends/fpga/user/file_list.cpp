#include "fpga/user/file_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <sstream>

#include "aesbench/error.hpp"
#include "fpga/user/sources.hpp"
#include "fpga/user/words.hpp"

namespace aesbench::fpga {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_lists = 256;

struct NamedPath {
  enum class Kind { source, library, folder, list, list_with_own_paths };
  Kind kind;
  fs::path path;
};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

bool starts_with_one_of(std::string_view word, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return word.starts_with(start); });
}

// Of +NAME+VALUE+VALUE.
std::vector<std::string> plus_values(const std::string& word) {
  std::vector<std::string> values;
  std::istringstream rest(word.substr(word.find('+', 1)));
  for (std::string value; std::getline(rest, value, '+');) {
    if (!value.empty()) values.push_back(value);
  }
  return values;
}

// Verilator reads a list's paths from the working folder, but most lists are written to be used in
// their own. This is the one in which more of them exist.
fs::path base_folder(const fs::path& list, const std::vector<NamedPath>& paths) {
  const auto found_in = [&](const fs::path& folder) {
    return std::ranges::count_if(paths, [&](const NamedPath& named) {
      return named.path.is_relative() && fs::exists(folder / named.path);
    });
  };
  const fs::path own = list.parent_path(), working = fs::current_path();
  if (found_in(own) > 0 && found_in(own) == found_in(working) && !fs::equivalent(own, working)) {
    throw InputError(fmt::format(
        "the paths in '{}' fit both the list's folder and the working folder; run aesbench in the "
        "list's folder, or make the paths absolute",
        list.string()));
  }
  return found_in(working) > found_in(own) ? working : own;
}

class ListReader {
 public:
  DesignFiles design;

  void read(const fs::path& list, bool has_own_paths) {
    if (design.lists.size() == max_lists) {
      throw InputError(
          fmt::format("it includes more than {} lists; check whether '{}' includes itself",
                      max_lists, list.string()));
    }
    design.lists.push_back(list);
    const std::string text = read_source(list);
    std::vector<NamedPath> paths;
    try {
      paths = take_options(list_words(text));
    } catch (const InputError& error) {
      throw InputError(fmt::format("in '{}', {}", list.string(), error.what()));
    }
    const fs::path base = has_own_paths ? list.parent_path() : base_folder(list, paths);
    using Kind = NamedPath::Kind;
    for (const auto& [kind, path] : paths) {
      if (kind == Kind::source) design.sources.push_back(base / path);
      if (kind == Kind::library) design.libraries.push_back(base / path);
      if (kind == Kind::folder) design.folders.push_back(base / path);
      if (kind == Kind::list) read(base / path, false);
      if (kind == Kind::list_with_own_paths) read(base / path, true);
    }
  }

 private:
  // Returns the paths, which are left.
  std::vector<NamedPath> take_options(const std::vector<std::string>& words) {
    using enum NamedPath::Kind;
    std::vector<NamedPath> paths;
    for (std::size_t at = 0; at < words.size(); ++at) {
      const std::string word = words[at].substr(words[at].starts_with("--") ? 1 : 0);
      const auto value = [&] {
        if (++at == words.size()) throw InputError(fmt::format("{} lacks its value", words.back()));
        return words[at];
      };
      if (!starts_with_one_of(word, {"-", "+"})) {
        paths.push_back({source, word});
      } else if (word == "-f") {
        paths.push_back({list, value()});
      } else if (word == "-F") {
        paths.push_back({list_with_own_paths, value()});
      } else if (word == "-v") {
        paths.push_back({library, value()});
      } else if (word == "-y" || word == "-I") {
        paths.push_back({folder, value()});
      } else if (word.starts_with("-I")) {
        paths.push_back({folder, word.substr(2)});
      } else if (word.starts_with("+incdir+")) {
        for (const std::string& name : plus_values(word)) paths.push_back({folder, name});
      } else if (word.starts_with("+libext+")) {
        for (const std::string& name : plus_values(word)) design.extensions.push_back(name);
      } else if (is_one_of(word, {"-top-module", "-top"})) {
        design.top = value();
      } else if (is_one_of(word, {"-language", "-default-language", "-timescale"})) {
        design.options.insert(design.options.end(), {word, value()});
      } else if (starts_with_one_of(word, {"+define+", "-D", "-U", "-G", "-pvalue+", "+1364-",
                                           "+1800-", "+systemverilogext+", "+verilog"})) {
        design.options.push_back(word);
      } else if (!changes_nothing(word)) {
        throw InputError(fmt::format(
            "aesbench cannot take the option {}, since it sets up the build itself; remove it",
            words[at]));
      }
    }
    return paths;
  }

  static bool changes_nothing(std::string_view option) {
    return starts_with_one_of(option, {"-W", "-O"}) ||
           is_one_of(option, {"-sv", "-cc", "-assert", "-trace", "-lint-only", "-no-timing"});
  }
};

}  // namespace

DesignFiles read_file_list(const fs::path& list) {
  ListReader reader;
  reader.read(list, false);
  if (reader.design.sources.empty()) throw InputError("it names no source file");
  return reader.design;
}

}  // namespace aesbench::fpga
