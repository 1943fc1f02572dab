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
};

// The mode that a word names, with the word after it where that is a part of the name, as in cfb 8.
std::optional<NamedMode> mode_named(const std::string& word, const std::string& next_word);

// Says so, and lists the modes that there are.
std::string lacks_mode(std::string_view name);

// What to write for a cipher that is named as OpenSSL, cryptsetup, Linux or TLS would name it.
// Empty if the name is none of those.
std::string cipher_hint(std::string_view name);

}  // namespace aesbench
