#include "conformance/acvp_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "aesbench/error.hpp"
#include "conformance/acvp_set.hpp"

namespace aesbench {
namespace {

constexpr int max_json_depth = 32;  // NIST's files reach 8
constexpr std::size_t max_json_values = 4'000'000;
constexpr std::size_t max_acvp_sets = 1000;

// Ahead of the parser, whose memory grows with both.
void check_json_limits(std::string_view text, const std::string& name) {
  int depth = 0;
  std::size_t values = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"') in_string = !in_string;
    if (in_string) {
      if (letter == '\\') ++i;
      continue;
    }
    const bool opens = letter == '[' || letter == '{';
    if (letter == ']' || letter == '}') --depth;
    if (opens && ++depth > max_json_depth) {
      throw InputError(
          fmt::format("'{}' is nested past the limit of {} levels, so it is not ACVP's JSON", name,
                      max_json_depth));
    }
    if ((opens || letter == ',') && ++values > max_json_values) {
      throw InputError(
          fmt::format("'{}' is past the limit of {} JSON values; split it", name, max_json_values));
    }
  }
}

bool is_array_of_objects(const nlohmann::json& object, const char* name) {
  const auto found = object.find(name);
  return found != object.end() && found->is_array() &&
         std::all_of(found->begin(), found->end(), [](const auto& one) { return one.is_object(); });
}

bool has_groups_of_tests(const nlohmann::json& set) {
  if (!is_array_of_objects(set, "testGroups")) return false;
  const auto has_tests = [](const auto& group) { return is_array_of_objects(group, "tests"); };
  return std::all_of(set["testGroups"].begin(), set["testGroups"].end(), has_tests);
}

// On the wire, sets follow the protocol's version in an array. Files may also have been joined.
std::vector<AcvpSet> parse_sets(std::string_view text, const std::string& name) {
  std::vector<AcvpSet> sets;
  std::istringstream stream{std::string(text)};
  while (!(stream >> std::ws).eof()) {
    nlohmann::json document;
    stream >> document;
    const auto take = [&](nlohmann::json& value) {
      if (value.contains("testGroups")) sets.push_back({name, std::move(value)});
    };
    if (!document.is_array()) {
      take(document);
    } else {
      std::for_each(document.begin(), document.end(), take);
    }
  }
  return sets;
}

// NIST's sample sets all have one vsId, so the algorithm counts too, where the results name it.
bool answers(const AcvpSet& results, const AcvpSet& prompt) {
  const auto agrees = [&](const char* name) {
    const std::string ours = results.label(name), theirs = prompt.label(name);
    return ours.empty() || theirs.empty() || ours == theirs;
  };
  return results.label("vsId") == prompt.label("vsId") && agrees("algorithm") && agrees("revision");
}

std::string describe_set(const AcvpSet& set) {
  const std::string algorithm = set.label("algorithm");
  return fmt::format("'{}' (vsId {:.20}{}{:.40})", set.file_name, set.label("vsId"),
                     algorithm.empty() ? "" : ", ", algorithm);
}

using AcvpSets = std::vector<const AcvpSet*>;

// Of several that fit, the one in the prompt's own folder.
const AcvpSet& results_for(const AcvpSet& prompt, const AcvpSets& all_results) {
  AcvpSets fitting = all_results;
  std::erase_if(fitting, [&](const AcvpSet* results) { return !answers(*results, prompt); });
  if (fitting.empty()) {
    throw InputError(fmt::format(
        "{} is a prompt without its answers; {}", describe_set(prompt),
        all_results.empty() ? "also give its expectedResults.json, or give internalProjection.json"
                            : describe_set(*all_results[0]) + " holds the answers to another set"));
  }
  if (fitting.size() == 1) return *fitting[0];
  const auto folder = [](const AcvpSet& set) {
    return std::filesystem::path(set.file_name).parent_path();
  };
  const std::string ambiguity =
      fmt::format("both {} and {} may answer '{}'; give only one", describe_set(*fitting[0]),
                  describe_set(*fitting[1]), prompt.file_name);
  std::erase_if(fitting,
                [&](const AcvpSet* results) { return folder(*results) != folder(prompt); });
  if (fitting.size() != 1) throw InputError(ambiguity);
  return *fitting[0];
}

bool is_foreign(const AcvpSet& set) {
  return !set.mode() && (set.is_prompt() || !set.label("algorithm").empty());
}

void name_foreign_set(const AcvpSet& set, VectorFile& file) {
  const std::string variant = set.label("mode");
  const std::string cause =
      fmt::format("{}: aesbench has no algorithm '{:.40}{}{:.20}'", set.file_name,
                  set.label("algorithm"), variant.empty() ? "" : " ", variant);
  if (set.is_prompt()) return file.pass_over(cause, set.count_tests());
  file.complaints.push_back(cause + "; passing over its answers");
}

}  // namespace

bool looks_like_json(std::string_view text) {
  const std::size_t first = text.find_first_not_of("[ \t\r\n");
  return first != text.npos && text[first] == '{';
}

AcvpFiles::AcvpFiles() = default;
AcvpFiles::~AcvpFiles() = default;

void AcvpFiles::add(std::string_view text, const std::string& name) {
  check_json_limits(text, name);
  std::vector<AcvpSet> sets;
  try {
    sets = parse_sets(text, name);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();  // it begins with the library's code, in brackets
    throw InputError(
        fmt::format("'{}' is not valid JSON:{:.200}", name, cause.substr(cause.find(']') + 1)));
  }
  if (sets.empty()) {
    file_.complaints.push_back(
        name + R"(: no vectors; expected ACVP's "testGroups"; passing over the file)");
  }
  if (sets_.size() + sets.size() > max_acvp_sets) {
    throw InputError(
        fmt::format("'{}' is past the limit of {} ACVP sets in one run", name, max_acvp_sets));
  }
  if (!std::ranges::all_of(sets, has_groups_of_tests, &AcvpSet::json)) {
    throw InputError(fmt::format(
        R"(in '{}', "testGroups" and each one's "tests" must be arrays of objects)", name));
  }
  for (AcvpSet& set : sets) {
    if (is_foreign(set)) {
      name_foreign_set(set, file_);
    } else if (set.count_tests() == 0) {
      file_.complaints.push_back(describe_set(set) + " has no tests");
    } else {
      sets_.push_back(std::move(set));
    }
  }
}

VectorFile AcvpFiles::read() {
  AcvpSets prompts, results;
  for (const AcvpSet& set : sets_) (set.is_prompt() ? prompts : results).push_back(&set);
  for (const AcvpSet* prompt : prompts) {
    const auto repeats_it = [&](const AcvpSet* other) {
      return other->holds_its_results() && answers(*other, *prompt);
    };
    if (prompt->holds_its_results()) {
      read_acvp_set(*prompt, *prompt, file_);
    } else if (!results.empty() || std::ranges::none_of(prompts, repeats_it)) {
      read_acvp_set(*prompt, results_for(*prompt, results), file_);
    }
  }
  for (const AcvpSet* one : results) {
    const auto is_answered = [&](const AcvpSet* prompt) { return answers(*one, *prompt); };
    if (std::ranges::any_of(prompts, is_answered)) continue;
    if (one->label("vsId").empty()) {
      throw InputError(
          fmt::format(R"('{}' has no "vsId", so it is not ACVP's JSON)", one->file_name));
    }
    throw InputError(
        fmt::format("{} holds only answers; also give their prompt.json", describe_set(*one)));
  }
  return std::move(file_);
}

}  // namespace aesbench
