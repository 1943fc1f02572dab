#include "aesbench/cipher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "aesbench/error.hpp"
#include "api/cipher_hint.hpp"
#include "api/text.hpp"

namespace aesbench {

namespace {

// In the order of the enumeration.
constexpr std::array mode_names = {"ecb", "cbc", "ctr", "cfb", "ofb", "xts", "gcm"};

}  // namespace

std::string to_string(Mode mode) { return mode_names.at(static_cast<std::size_t>(mode)); }

std::string to_string(Cipher cipher) {
  return "aes-" + std::to_string(cipher.key_bits) + "-" + to_string(cipher.mode);
}

std::string to_string(Direction direction) {
  return direction == Direction::encrypt ? "encrypt" : "decrypt";
}

const std::vector<Mode>& all_modes() {
  static const std::vector<Mode> modes = [] {
    std::vector<Mode> all(mode_names.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<Mode>(i);
    return all;
  }();
  return modes;
}

const std::vector<Cipher>& all_ciphers() {
  static const std::vector<Cipher> ciphers = [] {
    std::vector<Cipher> all;
    for (const Mode mode : all_modes()) {
      for (const int key_bits : {128, 192, 256}) {
        if (mode != Mode::xts || key_bits != 192) all.push_back({mode, key_bits});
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
