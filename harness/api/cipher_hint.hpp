#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aesbench/cipher.hpp"

namespace aesbench {

// Runs of letters and runs of digits, in lower case: "AES-CFB8" gives aes, cfb and 8.
std::vector<std::string> letters_and_numbers(std::string_view text);

// A mode of AES, whether or not aesbench has it.
struct NamedMode {
  std::string name;
  std::optional<Mode> ours;
  std::size_t words = 1;  // that its name has
};

// The mode whose name these words begin with, as "gcm" and "siv" do.
std::optional<NamedMode> mode_named(std::span<const std::string> words);

// Says so, and lists the modes that there are.
std::string lacks_mode(std::string_view name);

// What to write for a cipher that is named as OpenSSL, cryptsetup, Linux or TLS would name it.
// Empty if the name is none of those.
std::string cipher_hint(std::string_view name);

}  // namespace aesbench
