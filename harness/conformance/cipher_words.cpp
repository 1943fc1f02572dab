#include "conformance/cipher_words.hpp"

#include <algorithm>
#include <map>

#include "api/cipher_hint.hpp"

namespace aesbench {
namespace {

// A longer line is data, not words.
constexpr std::size_t longest_heading = 1000;

// "aescbc" and "cbcvarkey" give "cbc".
std::string stem_of(std::string word) {
  if (word.starts_with("aes")) word.erase(0, 3);
  for (const std::string_view test :
       {"gfsbox", "keysbox", "varkey", "vartxt", "mmt", "mct", "gen", "encrypt", "decrypt", "vs"}) {
    if (word.find(test) == 3) return word.substr(0, 3);
  }
  return word;
}

}  // namespace

void CipherWords::add(std::string_view text) {
  using enum Mode;
  static const std::map<std::string, Mode> ours = {
      {"ecb", ecb}, {"codebook", ecb}, {"cbc", cbc}, {"ctr", ctr}, {"counter", ctr},
      {"cfb", cfb}, {"ofb", ofb},      {"xts", xts}, {"gcm", gcm}, {"galois", gcm}};
  const std::vector<std::string> words = letters_and_numbers(text.substr(0, longest_heading));
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string stem = stem_of(words[i]);
    const std::string next = i + 1 < words.size() ? words[i + 1] : "";
    monte_carlo |= words[i].ends_with("mct") || words[i].starts_with("monte");
    if (stem == "cfb" && (next == "1" || next == "8" || next == "64")) {
      foreign_mode = stem + next;
    } else if (stem == "ccm" || stem == "ocb" || stem == "siv") {
      foreign_mode = stem;
    } else if (const auto found = ours.find(stem); found != ours.end()) {
      if (std::ranges::count(modes, found->second) == 0) modes.push_back(found->second);
    }
  }
}

}  // namespace aesbench
