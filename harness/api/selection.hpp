// Turns --backend and --set into targets.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "aesbench/target.hpp"

namespace aesbench {

inline constexpr std::size_t max_cases = 100'000;

// Settings of the harness, under the prefix "message".
inline constexpr std::string_view message_prefix = "message";
const std::vector<Setting>& message_settings();

// prefix -> setting -> values, all in canonical spelling.
using Assignments = std::map<std::string, std::map<std::string, std::vector<std::string>>>;

Assignments parse_assignments(const Backends& backends, const std::vector<std::string>& options);

// Every combination of the values given under `prefix`.
std::vector<Settings> combinations(const std::vector<Setting>& declared, std::string_view prefix,
                                   const Assignments& assignments);

// "prefix.name=value" for each setting that was given.
std::vector<std::string> given_pairs(std::string_view prefix, const Settings& settings);

struct SelectedTarget {
  // What the user's words insist on: an unavailable target is an error only if they do.
  enum class Asked { nothing, backend, kernel };

  Target target;
  Asked asked = Asked::nothing;
  std::vector<Cipher> only_for = {};  // empty unless expand_targets() chose it for some ciphers

  bool is_for(Cipher cipher) const {
    return only_for.empty() || std::ranges::count(only_for, cipher) > 0;
  }
};

std::vector<SelectedTarget> select_targets(const Backends& backends,
                                           const std::vector<std::string>& options,
                                           const Assignments& assignments);

// Replaces each by what its settings stand for under those ciphers. See Backend::expand().
std::vector<SelectedTarget> expand_targets(const std::vector<SelectedTarget>& selected,
                                           const std::vector<Cipher>& ciphers);

// Whether --backend names any whose calls may never return.
bool selects_one_that_can_hang(const Backends& backends, const std::vector<std::string>& options);

// The settings of the backend's `users_code`, as typed. Empty if they name no file.
std::string named_users_code(const BackendInfo& info, const Settings& settings);

// The items of options that may repeat and may each hold a list.
std::vector<std::string> list_items(const std::vector<std::string>& options);

void check_case_count(double cases);

}  // namespace aesbench
