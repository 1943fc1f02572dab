// Settings whose values are free text.
#pragma once

#include <fmt/format.h>
#include <strings.h>

#include <optional>
#include <string>

#include "aesbench/backend.hpp"

namespace aesbench::common {

// The number in BACKEND.device, or none if it holds `word`.
inline std::optional<int> device_number(const char* backend, const Settings& settings,
                                        const char* word) {
  const std::string& text = settings.text("device");
  if (strcasecmp(text.c_str(), word) == 0) return std::nullopt;
  if (text.empty() || text.size() > 3 ||
      text.find_first_not_of("0123456789") != std::string::npos) {
    throw InputError(
        fmt::format("{0}.device takes a number from `aesbench list {0}`, or `{1}`, not '{2}'",
                    backend, word, text));
  }
  return std::stoi(text);
}

}  // namespace aesbench::common
