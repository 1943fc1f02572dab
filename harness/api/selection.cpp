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

bool is_users_kernel(const BackendInfo& info, std::string_view kernel) {
  return info.users_code && !kernel.empty() && kernel == info.users_code->kernel;
}

bool takes_programs(const BackendInfo& info) {
  return info.users_code && info.users_code->is_program;
}

std::vector<std::string> chosen_kernels(const BackendInfo& info, std::string_view wanted) {
  if (takes_programs(info) && is_users_kernel(info, wanted)) return {info.kernels[0].name};
  if (info.kernels.empty()) return {wanted == "all" ? "" : std::string(wanted)};
  auto names = names_of(info.kernels, [](const Kernel& kernel) { return kernel.name; });
  if (wanted != "all") {
    return {names[wanted.empty() ? 0 : find_name(info.name + " kernel", wanted, names)]};
  }
  std::erase_if(names, [&](const std::string& name) { return is_users_kernel(info, name); });
  return names;
}

// Linux's drivers have names such as gcm_base(ctr-aes-ce,ghash-ce), which are one item.
std::vector<std::string> split_outside_brackets(std::string_view list) {
  const bool brackets_pair_up = std::ranges::count(list, '(') == std::ranges::count(list, ')');
  std::string marked(list);
  int depth = 0;
  for (char& letter : marked) {
    if (brackets_pair_up) depth += (letter == '(' ? 1 : 0) - (letter == ')' ? 1 : 0);
    if (letter == ',' && depth <= 0) letter = ';';
  }
  return split(marked, ";");
}

// One item of --backend.
struct Choice {
  std::size_t backend = 0;  // past the last for all of them
  std::string kernel;
};

Choice parse_choice(const Backends& backends, const std::string& item) {
  const std::size_t colon = item.find(':');
  return {find_name("backend", item.substr(0, colon), backend_names(backends, "all")),
          colon == std::string::npos ? "" : lower(trim(item.substr(colon + 1)))};
}

class Selection {
 public:
  using Asked = SelectedTarget::Asked;

  Selection(const Backends& backends, std::vector<Choice> choices, const Assignments& assignments)
      : backends_(backends), choices_(std::move(choices)), assignments_(assignments) {
    for (const auto& [named, kernel] : choices_) {
      const bool every = named == backends.size();
      if (every && !kernel.empty()) find_name("kernel for every backend", kernel, {"all"});
      const Asked asked = every ? Asked::nothing : kernel == "all" ? Asked::backend : Asked::kernel;
      for (std::size_t i = 0; i < backends.size(); ++i) {
        if (every || i == named) add(i, kernel, asked);
      }
    }
    for (std::size_t i = 0; i < backends.size(); ++i) {
      if (needs_users_kernel(i)) add(i, info(i).users_code->kernel, Asked::kernel);
    }
  }

  std::vector<SelectedTarget> targets;

 private:
  const BackendInfo& info(std::size_t backend) const { return backends_[backend]->info(); }

  bool names_users_kernel(std::size_t backend) const {
    return std::ranges::any_of(choices_, [&](const Choice& choice) {
      return choice.backend == backend && is_users_kernel(info(backend), choice.kernel);
    });
  }

  // Code that takes no kernel's place runs beside those chosen, even if it was not named.
  bool needs_users_kernel(std::size_t backend) const {
    const std::optional<UsersCode>& code = info(backend).users_code;
    const auto given = assignments_.find(info(backend).name);
    if (!code || code->is_program || code->kernel.empty() || given == assignments_.end())
      return false;
    const auto is_given = [&](const std::string& name) { return given->second.contains(name); };
    const auto chooses_it = [&](const Choice& choice) {
      return choice.backend == backend || choice.backend == backends_.size();
    };
    return std::ranges::any_of(code->settings, is_given) &&
           std::ranges::any_of(choices_, chooses_it) && !names_users_kernel(backend);
  }

  // Without the settings of the user's code, unless that is what `wanted` runs.
  Assignments assignments_for(std::size_t backend, const std::string& wanted) const {
    Assignments assignments = assignments_;
    const std::optional<UsersCode>& code = info(backend).users_code;
    if (!code || code->kernel.empty() || wanted == code->kernel) return assignments;
    if (code->is_program && !names_users_kernel(backend)) return assignments;
    for (const std::string& name : code->settings) assignments[info(backend).name].erase(name);
    return assignments;
  }

  void add(std::size_t backend, const std::string& wanted, Asked asked) {
    const BackendInfo& own = info(backend);
    const Assignments given = assignments_for(backend, wanted);
    for (const std::string& kernel : chosen_kernels(own, wanted)) {
      for (Settings& settings : combinations(own.settings, own.name, given)) {
        Target target{backends_[backend].get(), kernel, std::move(settings)};
        target.loaded_from = named_users_code(own, target.settings);
        if (!target.loaded_from.empty()) {
          load_users_code(target);
        } else if (takes_programs(own) && is_users_kernel(own, wanted)) {
          throw InputError(fmt::format("{0}:{1} needs its file; add --set {0}.{2}=FILE", own.name,
                                       wanted, own.users_code->settings[0]));
        }
        targets.push_back({std::move(target), asked});
      }
      check_case_count(static_cast<double>(targets.size()));
    }
  }

  // Once for all the targets that name it.
  void load_users_code(Target& target) {
    std::shared_ptr<const Backend>& loaded = loaded_[target.loaded_from];
    if (!loaded) {
      const Suspect suspect("loading " + target.loaded_from, 0);
      loaded = target.backend->load(target.settings);
    }
    // A backend that had no kernels could not check the name before.
    target.kernel = chosen_kernels(loaded->info(), target.kernel).front();
    target.backend = loaded.get();
    target.loaded = loaded;
  }

  const Backends& backends_;
  std::vector<Choice> choices_;
  const Assignments& assignments_;
  std::map<std::string, std::shared_ptr<const Backend>> loaded_;
};

}  // namespace

const std::vector<Setting>& message_settings() {
  static const std::vector<Setting> settings = {
      Setting::choice("in_place", {"off", "on"}, "write the output over the input"),
      Setting::choice("key_setup", {"outside", "inside"},
                      "whether each timed message also expands its key (CPU backends)"),
      Setting::integer("xts_unit", 4096, 16, 1 << 23, "bytes in a sector of XTS or Adiantum"),
      Setting::integer(
          "gcm_iv", 12, 1, 128,
          "bytes in the IV of a cipher that has a tag; the default for CBC with HMAC is 16"),
      Setting::integer("gcm_aad", 0, 0, 1 << 24, "bytes of additional data, which the tag covers"),
      Setting::integer("tag", 16, 4, 16, "bytes in a tag"),
      Setting::integer(
          "mtu", 1500, 576, 1 << 20,
          "bytes in the longest IP packet on the wire; a capture's longer ones are cut up"),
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
    const auto parts = split_outside_brackets(option);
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

std::string named_users_code(const BackendInfo& info, const Settings& settings) {
  if (!info.users_code || settings.text(info.users_code->settings[0]).empty()) return "";
  const auto pair = [&](const std::string& name) {
    return fmt::format("{}.{}={}", info.name, name, settings.text(name));
  };
  return fmt::to_string(fmt::join(names_of(info.users_code->settings, pair), " "));
}

std::vector<SelectedTarget> select_targets(const Backends& backends,
                                           const std::vector<std::string>& options,
                                           const Assignments& assignments) {
  std::vector<Choice> choices;
  for (const std::string& item : list_items(options))
    choices.push_back(parse_choice(backends, item));
  return Selection(backends, std::move(choices), assignments).targets;
}

std::vector<SelectedTarget> expand_targets(const std::vector<SelectedTarget>& selected,
                                           const std::vector<Cipher>& ciphers) {
  using Asked = SelectedTarget::Asked;
  std::vector<SelectedTarget> expanded;
  for (const SelectedTarget& open : selected) {
    std::vector<SelectedTarget> own;
    for (const Cipher cipher : ciphers) {
      for (const Settings& settings : open.target.backend->expand(open.target.settings, cipher)) {
        auto known = std::ranges::find_if(own, [&](const SelectedTarget& each) {
          return each.target.settings.given() == settings.given();
        });
        if (known == own.end()) {
          known = own.insert(own.end(), open);
          known->target.settings = settings;
        }
        known->only_for.push_back(cipher);
      }
    }
    for (SelectedTarget& each : own) {
      if (each.only_for.size() == ciphers.size()) each.only_for.clear();
      // The user named none of these, so any one of them meets the request.
      if (own.size() > 1) each.asked = std::min(each.asked, Asked::backend);
      expanded.push_back(std::move(each));
    }
  }
  return expanded;
}

bool selects_one_that_can_hang(const Backends& backends, const std::vector<std::string>& options) {
  const auto can_hang = [](const auto& backend) { return backend->capabilities().can_hang; };
  return std::ranges::any_of(list_items(options), [&](const std::string& item) {
    const std::size_t named = parse_choice(backends, item).backend;
    return named == backends.size() ? std::ranges::any_of(backends, can_hang)
                                    : can_hang(backends[named]);
  });
}

}  // namespace aesbench
