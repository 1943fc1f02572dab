#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <set>
#include <sstream>
#include <string>

namespace aesbench::gcrypt {

// The names in libgcrypt's hwf.deny, sorted, or none. The library's own list of the features that
// it uses would not do: it grows from one version to the next.
inline std::optional<std::string> denied_features(const std::string& path) {
  std::set<std::string> denied;
  std::ifstream file(path);
  for (std::string line; std::getline(file >> std::ws, line);) {
    if (line.starts_with('#')) continue;
    std::ranges::replace_if(
        line, [](char letter) { return letter == ':' || letter == ','; }, ' ');
    std::istringstream names(line);
    for (std::string name; names >> name;) denied.insert(name);
  }
  if (denied.empty()) return std::nullopt;
  return fmt::format("{}", fmt::join(denied, ","));
}

}  // namespace aesbench::gcrypt
