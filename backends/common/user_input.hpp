// Settings whose values are free text.
#pragma once

#include <fmt/core.h>
#include <strings.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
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
    throw InputError(fmt::format("{}.device takes a number from `aesbench list`, or `{}`, not '{}'",
                                 backend, word, text));
  }
  return std::stoi(text);
}

// Gives parse(the file's bytes). Every InputError names the setting and the file.
template <typename Parse>
auto load_program_file(const char* backend, const std::string& path, std::size_t max_bytes,
                       Parse parse) {
  try {
    std::error_code error;
    const std::uintmax_t bytes = std::filesystem::file_size(path, error);
    if (error) throw InputError(error.message());
    if (bytes > max_bytes)
      throw InputError(fmt::format("it is larger than the limit of {} MiB", max_bytes >> 20));
    std::string contents(bytes, '\0');
    if (!std::ifstream(path, std::ios::binary)
             .read(contents.data(), static_cast<std::streamsize>(bytes))) {
      throw InputError(std::generic_category().message(errno));
    }
    return parse(contents);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot use {}.program '{}': {}", backend, path, error.what()));
  }
}

}  // namespace aesbench::common
