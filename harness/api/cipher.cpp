#include "aesbench/cipher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "aesbench/error.hpp"
#include "api/cipher_hint.hpp"
#include "api/text.hpp"

namespace aesbench {

std::string to_string(Mode mode) {
  constexpr std::array names = {"ecb", "cbc", "ctr", "cfb", "ofb", "xts", "gcm"};
  return names.at(static_cast<std::size_t>(mode));
}

std::string to_string(Cipher cipher) {
  return "aes-" + std::to_string(cipher.key_bits) + "-" + to_string(cipher.mode);
}

std::string to_string(Direction direction) {
  return direction == Direction::encrypt ? "encrypt" : "decrypt";
}

const std::vector<Cipher>& all_ciphers() {
  static const std::vector<Cipher> ciphers = [] {
    using enum Mode;
    std::vector<Cipher> all;
    for (const Mode mode : {ecb, cbc, ctr, cfb, ofb, xts, gcm}) {
      for (const int key_bits : {128, 192, 256}) {
        if (mode != xts || key_bits != 192) all.push_back({mode, key_bits});
      }
    }
    return all;
  }();
  return ciphers;
}

Cipher parse_cipher(std::string_view name) {
  std::vector<std::string> names;
  for (const Cipher cipher : all_ciphers()) names.push_back(to_string(cipher));
  if (std::ranges::count(names, lower(trim(name))) == 0) {
    if (const std::string hint = cipher_hint(name); !hint.empty()) {
      throw InputError(fmt::format("unknown cipher '{}'; {}", name, hint));
    }
  }
  return all_ciphers()[find_name("cipher", name, names)];
}

}  // namespace aesbench
