#include "api/selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "api/sizes.hpp"
#include "api/suspect.hpp"
#include "api/text.hpp"

namespace aesbench {
namespace {

template <typename Items, typename Name>
std::vector<std::string> names_of(const Items& items, Name name) {
  std::vector<std::string> names;
  names.reserve(items.size() + 1);
  for (const auto& item : items) names.push_back(name(item));
  return names;
}

std::vector<std::string> backend_names(const Backends& backends, std::string_view last) {
  auto names = names_of(backends, [](const auto& backend) { return backend->info().name; });
  names.emplace_back(last);
  return names;
}

bool is_left_out(const BackendInfo& info) { return info.kernels.empty() && info.settings.empty(); }

// The setting that "PREFIX.NAME" means. Null for a backend that was left out, and so has none.
const Setting* find_setting(const Backends& backends, std::string_view key, std::string& prefix) {
  const std::size_t dot = key.find('.');
  if (dot == std::string_view::npos) {
    throw InputError(fmt::format("setting '{0}' lacks its backend; write BACKEND.{0}=VALUE", key));
  }
  const auto prefixes = backend_names(backends, message_prefix);
  const std::size_t owner = find_name("backend", key.substr(0, dot), prefixes);
  prefix = prefixes[owner];
  if (owner < backends.size() && is_left_out(backends[owner]->info())) return nullptr;
  const auto& declared =
      owner < backends.size() ? backends[owner]->info().settings : message_settings();
  const auto names = names_of(declared, [](const Setting& setting) { return setting.name; });
  return &declared[find_name(prefix + " setting", key.substr(dot + 1), names)];
}

// One value, or for a number a range, in canonical spelling.
std::vector<std::string> values_of(const Setting& setting, std::string_view text) {
  const bool whole = setting.kind == Setting::Kind::integer;
  const bool numeric = whole || setting.kind == Setting::Kind::number;
  const std::optional<RangeText> range = numeric ? split_range(text) : std::nullopt;
  if (!range) return {setting.canonical(text)};
  const auto parse = [&](std::string_view part) {
    if (whole) return static_cast<double>(parse_size(part));
    if (const std::optional<double> number = parse_decimal(trim(part))) return *number;
    throw InputError(fmt::format("cannot read '{}' as a number, in the range '{}'", part, text));
  };
  // First the ends, so that a complaint quotes what the user wrote.
  setting.canonical(range->first);
  setting.canonical(range->last);
  return names_of(expand_range(text, *range, parse),
                  [&](double value) { return setting.canonical(fmt::to_string(value)); });
}

// As a setting, the user's own code. As a kernel, BACKEND:program, it runs that code.
constexpr const char* program = "program";

bool takes_programs(const BackendInfo& info) {
  const auto is_program = [](const Setting& setting) { return setting.name == program; };
  return !info.kernels.empty() && std::ranges::any_of(info.settings, is_program);
}

std::vector<std::string> chosen_kernels(const BackendInfo& info, std::string_view wanted) {
  if (wanted == program && takes_programs(info)) return {info.kernels[0].name};
  if (info.kernels.empty()) return {wanted == "all" ? "" : std::string(wanted)};
  auto names = names_of(info.kernels, [](const Kernel& kernel) { return kernel.name; });
  if (wanted != "all") {
    return {names[wanted.empty() ? 0 : find_name(info.name + " kernel", wanted, names)]};
  }
  // A kernel for a user's code is chosen by its settings.
  for (const Kernel& kernel : info.kernels) {
    if (!kernel.own_settings.empty()) std::erase(names, kernel.name);
  }
  return names;
}

Assignments without_others_settings(Assignments assignments, const BackendInfo& info,
                                    const std::string& kernel) {
  for (const Kernel& other : info.kernels) {
    if (other.name == kernel) continue;
    for (const std::string& setting : other.own_settings) assignments[info.name].erase(setting);
  }
  return assignments;
}

// A backend that loads its kernels could not check the name before.
Target loaded_target(const Backend& backend, const std::string& kernel, Settings settings) {
  const Suspect suspect(
      fmt::format("loading {}", fmt::join(given_pairs(backend.info().name, settings), " ")), 0);
  const Backend& loaded = backend.load(settings);
  if (&loaded == &backend) return {&backend, kernel, std::move(settings)};
  return {&loaded, chosen_kernels(loaded.info(), kernel).front(), std::move(settings)};
}

void add_targets(std::vector<SelectedTarget>& selected, const Backend& backend,
                 const std::string& kernel, const Assignments& assignments,
                 SelectedTarget::Asked asked) {
  const BackendInfo& info = backend.info();
  const Assignments given = without_others_settings(assignments, info, kernel);
  for (Settings& settings : combinations(info.settings, info.name, given)) {
    selected.push_back({loaded_target(backend, kernel, std::move(settings)), asked});
  }
  check_case_count(static_cast<double>(selected.size()));
}

// If the backend is chosen, each kernel whose own settings are given runs beside the others.
void add_users_kernels(std::vector<SelectedTarget>& selected, const Backend& backend,
                       const Assignments& assignments) {
  const auto given = assignments.find(backend.info().name);
  std::set<std::string> chosen;
  for (const SelectedTarget& each : selected) {
    if (each.target.backend == &backend) chosen.insert(each.target.kernel);
  }
  if (given == assignments.end() || chosen.empty()) return;
  const auto is_given = [&](const std::string& setting) { return given->second.contains(setting); };
  for (const Kernel& kernel : backend.info().kernels) {
    if (!chosen.contains(kernel.name) && std::ranges::any_of(kernel.own_settings, is_given)) {
      add_targets(selected, backend, kernel.name, assignments, SelectedTarget::Asked::kernel);
    }
  }
}

// One item of --backend.
struct Choice {
  std::size_t backend = 0;  // past the last for all of them
  std::string kernel;

  bool operator==(const Choice&) const = default;
};

Choice parse_choice(const Backends& backends, const std::string& item) {
  const std::size_t colon = item.find(':');
  return {find_name("backend", item.substr(0, colon), backend_names(backends, "all")),
          colon == std::string::npos ? "" : lower(trim(item.substr(colon + 1)))};
}

// Once BACKEND:program is named, the program runs there alone, and the other kernels beside it.
Assignments beside_program(Assignments assignments, const std::string& backend,
                           const std::string& kernel) {
  auto& given = assignments[backend];
  if (kernel != program) {
    given.erase(program);
  } else if (given[program].empty() || std::ranges::count(given[program], "") != 0) {
    throw InputError(
        fmt::format("{0}:program needs its file; add --set {0}.program=FILE", backend));
  }
  return assignments;
}

}  // namespace

const std::vector<Setting>& message_settings() {
  static const std::vector<Setting> settings = {
      Setting::choice("in_place", {"off", "on"}, "write the output over the input"),
      Setting::choice("key_setup", {"outside", "inside"},
                      "whether each timed message also expands its key (CPU backends)"),
      Setting::integer("xts_unit", 4096, 16, 1 << 23, "bytes in an XTS data unit"),
      Setting::integer("gcm_iv", 12, 1, 128, "bytes in the IV of GCM or CCM"),
      Setting::integer("gcm_aad", 0, 0, 1 << 24,
                       "bytes of additional data in a GCM or CCM message"),
      Setting::integer("mtu", 1500, 576, 1 << 20,
                       "bytes in the longest IP packet on the wire of a capture"),
  };
  return settings;
}

void check_case_count(double cases) {
  if (cases > static_cast<double>(max_cases)) {
    throw InputError(
        fmt::format("the plan has {:.0f} cases or more, and the limit is {}; use fewer "
                    "sizes, ciphers or settings",
                    cases, max_cases));
  }
}

std::vector<std::string> list_items(const std::vector<std::string>& options) {
  std::vector<std::string> items;
  for (const std::string& option : options) {
    const auto parts = split(option, ",;");
    if (parts.empty())
      throw InputError(fmt::format("the list '{}' is empty; give a value", option));
    items.insert(items.end(), parts.begin(), parts.end());
  }
  return items;
}

Assignments parse_assignments(const Backends& backends, const std::vector<std::string>& options) {
  Assignments assignments;
  std::set<std::string> seen;
  for (const std::string& option : options) {
    std::string prefix;
    const Setting* setting = nullptr;
    for (const std::string& item : list_items({option})) {
      std::string_view value = item;
      if (const std::size_t equals = item.find('='); equals != std::string::npos) {
        setting = find_setting(backends, trim(value.substr(0, equals)), prefix);
        value.remove_prefix(equals + 1);
      } else if (prefix.empty()) {
        throw InputError(fmt::format("setting '{}' has no value; write BACKEND.NAME=VALUE", item));
      }
      if (setting == nullptr) continue;
      for (const std::string& canonical : values_of(*setting, value)) {
        if (seen.insert(fmt::format("{}.{}={}", prefix, setting->name, canonical)).second) {
          assignments[prefix][setting->name].push_back(canonical);
        }
      }
      check_case_count(static_cast<double>(assignments[prefix][setting->name].size()));
    }
  }
  return assignments;
}

std::vector<Settings> combinations(const std::vector<Setting>& declared, std::string_view prefix,
                                   const Assignments& assignments) {
  std::vector<Settings> all = {Settings(declared)};
  const auto given = assignments.find(std::string(prefix));
  if (given == assignments.end()) return all;
  double count = 1;
  for (const auto& [name, values] : given->second) count *= static_cast<double>(values.size());
  check_case_count(count);
  for (const auto& [name, values] : given->second) {
    std::vector<Settings> grown;
    for (Settings& settings : all) {
      for (const std::string& value : values) grown.push_back(settings.set(name, value));
    }
    all = std::move(grown);
  }
  return all;
}

std::vector<std::string> given_pairs(std::string_view prefix, const Settings& settings) {
  return names_of(settings.given(), [&](const auto& pair) {
    return fmt::format("{}.{}={}", prefix, pair.first, pair.second);
  });
}

bool runs_users_program(const Target& target) {
  const auto given = target.settings.given().find(program);
  return given != target.settings.given().end() && !given->second.empty();
}

bool runs_users_code(const Target& target) {
  if (runs_users_program(target)) return true;
  const auto is_for_users = [&](const Kernel& kernel) {
    return kernel.name == target.kernel && !kernel.own_settings.empty();
  };
  return target.backend->capabilities().users_code ||
         std::ranges::any_of(target.backend->info().kernels, is_for_users);
}

std::vector<SelectedTarget> select_targets(const Backends& backends,
                                           const std::vector<std::string>& options,
                                           const Assignments& assignments) {
  using Asked = SelectedTarget::Asked;
  std::vector<SelectedTarget> selected;
  std::vector<Choice> choices;
  for (const std::string& item : list_items(options))
    choices.push_back(parse_choice(backends, item));
  for (const auto& [named, kernel] : choices) {
    const bool every = named == backends.size();
    if (every && !kernel.empty()) find_name("kernel for every backend", kernel, {"all"});
    const Asked asked = every ? Asked::nothing : kernel == "all" ? Asked::backend : Asked::kernel;
    for (std::size_t i = 0; i < backends.size(); ++i) {
      if (!every && i != named) continue;
      const BackendInfo& info = backends[i]->info();
      const bool program_named =
          takes_programs(info) && std::ranges::count(choices, Choice{i, program}) != 0;
      const Assignments given =
          program_named ? beside_program(assignments, info.name, kernel) : assignments;
      for (const std::string& name : chosen_kernels(info, kernel)) {
        add_targets(selected, *backends[i], name, given, asked);
      }
    }
  }
  for (const auto& backend : backends) add_users_kernels(selected, *backend, assignments);
  return selected;
}

}  // namespace aesbench
