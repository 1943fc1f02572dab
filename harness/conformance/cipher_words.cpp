#include "conformance/cipher_words.hpp"

#include <algorithm>

#include "api/cipher_hint.hpp"

namespace aesbench {
namespace {

// A longer line is data, not words.
constexpr std::size_t longest_heading = 1000;

// "aescbc" and "cbcvarkey" give "cbc", and "galois" gives "gcm".
std::string stem_of(std::string word) {
  if (word.starts_with("aes")) word.erase(0, 3);
  if (word == "codebook") return "ecb";
  if (word == "counter") return "ctr";
  if (word == "galois") return "gcm";
  for (const std::string_view test :
       {"gfsbox", "keysbox", "varkey", "vartxt", "mmt", "mct", "gen", "encrypt", "decrypt", "vs"}) {
    if (word.find(test) == 3) return word.substr(0, 3);
  }
  return word;
}

}  // namespace

void CipherWords::add(std::string_view text) {
  std::vector<std::string> words = letters_and_numbers(text.substr(0, longest_heading));
  for (std::string& word : words) {
    monte_carlo |= word.ends_with("mct") || word.starts_with("monte");
    word = stem_of(word);
  }
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::optional<NamedMode> mode = mode_named(std::span(words).subspan(i));
    if (!mode) continue;
    i += mode->words - 1;
    if (!mode->ours) {
      foreign_mode = mode->name;
    } else if (std::ranges::count(modes, *mode->ours) == 0) {
      modes.push_back(*mode->ours);
    }
  }
}

std::optional<Cipher> cipher_of_openssl(std::string_view name) {
  std::vector<std::string> words = letters_and_numbers(name);
  if (!words.empty() && words[0] == "id") words.erase(words.begin());
  if (words.size() == 4 && words[2] == "cfb" && words[3] == "128") words.pop_back();
  for (const Cipher cipher : all_ciphers()) {
    if (letters_and_numbers(to_string(cipher)) == words) return cipher;
  }
  return std::nullopt;
}

}  // namespace aesbench
