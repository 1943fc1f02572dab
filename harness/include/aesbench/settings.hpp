#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace aesbench {

// One knob, reached as `--set BACKEND.NAME=VALUE`. Values are checked before a backend sees them.
struct Setting {
  enum class Kind { integer, number, choice, text };
  // What the backend does with the file that a text names.
  enum class File { none, read, written };

  std::string name;
  Kind kind = Kind::text;
  std::string default_value;
  std::string help;
  double minimum = 0;
  double maximum = 0;
  std::vector<std::string> choices = {};
  File file = File::none;

  // Users may write an integer as a size: 16384, 2^14 or 16K.
  static Setting integer(std::string name, std::int64_t default_value, std::int64_t minimum,
                         std::int64_t maximum, std::string help);
  static Setting number(std::string name, double default_value, double minimum, double maximum,
                        std::string help);
  // The first choice is the default.
  static Setting choice(std::string name, std::vector<std::string> choices, std::string help);
  // Keeps its letter case.
  static Setting text(std::string name, std::string default_value, std::string help);
  // A text that names a file. No command writes over one that is read, and rows show only the end
  // of the path. A file that is read counts as code, which may crash, quit or hang.
  static Setting path(std::string name, File use, std::string help);

  // The one spelling of a valid value. Throws InputError for any other.
  std::string canonical(std::string_view value) const;
};

// A value for each of a backend's settings. Names here lack the backend's prefix.
class Settings {
 public:
  Settings() = default;
  explicit Settings(std::vector<Setting> declared);

  // Throws InputError for an unknown name or a bad value.
  Settings& set(std::string_view name, std::string_view value);

  std::int64_t integer(std::string_view name) const;
  double number(std::string_view name) const;
  const std::string& text(std::string_view name) const;

  // The values that were set rather than left at their defaults.
  const std::map<std::string, std::string, std::less<>>& given() const { return given_; }

 private:
  const Setting& find(std::string_view name) const;

  std::vector<Setting> declared_;
  std::map<std::string, std::string, std::less<>> given_;
};

}  // namespace aesbench
#pragma GCC visibility pop
