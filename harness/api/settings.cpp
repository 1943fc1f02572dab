#include "aesbench/settings.hpp"

#include <fmt/format.h>

#include <utility>

#include "aesbench/error.hpp"
#include "api/sizes.hpp"
#include "api/text.hpp"

namespace aesbench {
namespace {

double parse_number(std::string_view name, std::string_view text) {
  if (const std::optional<double> value = parse_decimal(text)) return *value;
  throw InputError(fmt::format("setting {} takes a number such as 2.5, not '{}'", name, text));
}

}  // namespace

Setting Setting::integer(std::string name, std::int64_t default_value, std::int64_t minimum,
                         std::int64_t maximum, std::string help) {
  Setting setting =
      number(std::move(name), static_cast<double>(default_value), static_cast<double>(minimum),
             static_cast<double>(maximum), std::move(help));
  setting.kind = Kind::integer;
  return setting;
}

Setting Setting::number(std::string name, double default_value, double minimum, double maximum,
                        std::string help) {
  return {std::move(name), Kind::number, fmt::to_string(default_value),
          std::move(help), minimum,      maximum};
}

Setting Setting::choice(std::string name, std::vector<std::string> choices, std::string help) {
  std::string first = choices.at(0);
  return {std::move(name),   Kind::choice, std::move(first), std::move(help), 0, 0,
          std::move(choices)};
}

Setting Setting::text(std::string name, std::string default_value, std::string help) {
  return {std::move(name), Kind::text, std::move(default_value), std::move(help)};
}

Setting Setting::path(std::string name, File use, std::string help) {
  Setting setting = text(std::move(name), "", std::move(help));
  setting.file = use;
  return setting;
}

std::string Setting::canonical(std::string_view value) const {
  value = trim(value);
  if (kind == Kind::text) return std::string(value);
  if (kind == Kind::choice) return choices[find_name("value of " + name, value, choices)];
  const auto outside = [&] {
    return InputError(fmt::format(
        "{}{} takes a {} from {} to {}, not '{}'", name.starts_with("--") ? "" : "setting ", name,
        kind == Kind::integer ? "whole number" : "number", minimum, maximum, value));
  };
  double parsed = 0;
  try {
    parsed =
        kind == Kind::integer ? static_cast<double>(parse_size(value)) : parse_number(name, value);
  } catch (const InputError&) {
    throw outside();
  }
  if (!(parsed >= minimum && parsed <= maximum)) throw outside();
  return fmt::to_string(parsed);
}

Settings::Settings(std::vector<Setting> declared) : declared_(std::move(declared)) {}

const Setting& Settings::find(std::string_view name) const {
  std::vector<std::string> names;
  names.reserve(declared_.size());
  for (const Setting& setting : declared_) names.push_back(setting.name);
  return declared_[find_name("setting", name, names)];
}

Settings& Settings::set(std::string_view name, std::string_view value) {
  const Setting& setting = find(name);
  given_[setting.name] = setting.canonical(value);
  return *this;
}

const std::string& Settings::text(std::string_view name) const {
  const auto found = given_.find(name);
  return found != given_.end() ? found->second : find(name).default_value;
}

double Settings::number(std::string_view name) const { return parse_number(name, text(name)); }

std::int64_t Settings::integer(std::string_view name) const {
  return static_cast<std::int64_t>(number(name));
}

}  // namespace aesbench
