#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace aesbench {

// Runs of letters and runs of digits, in lower case: "AES-CFB8" gives aes, cfb and 8.
std::vector<std::string> letters_and_numbers(std::string_view text);

// What to write for a cipher that is named as OpenSSL, cryptsetup, Linux or TLS would name it.
// Empty if the name is none of those.
std::string cipher_hint(std::string_view name);

}  // namespace aesbench
