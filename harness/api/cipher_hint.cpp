#include "api/cipher_hint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "api/text.hpp"

namespace aesbench {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

// What a name says, in whatever order and with whatever separators.
struct Reading {
  bool aes = false;
  bool disk = false;  // it has one of dm-crypt's ways to make an IV
  int bits = 0;
  std::optional<Mode> mode;
  std::string foreign_mode;
};

Reading read_words(const std::vector<std::string>& words) {
  Reading said;
  std::string previous;
  for (std::string word : words) {
    if (word.starts_with("aes")) {
      said.aes = true;
      word.erase(0, 3);
    }
    const bool a_length = is_one_of(word, {"128", "192", "256", "384", "512"});
    if (a_length && said.bits == 0 && previous != "sha") said.bits = std::stoi(word);
    for (const Cipher cipher : all_ciphers()) {
      if (word == to_string(cipher.mode)) said.mode = cipher.mode;
    }
    said.disk |= is_one_of(word, {"plain", "essiv", "benbi", "eboiv"});
    if (is_one_of(word, {"ccm", "ocb", "siv", "wrap", "cts", "lrw"})) said.foreign_mode = word;
    if (previous == "cfb" && is_one_of(word, {"1", "8"})) said.foreign_mode = "cfb" + word;
    previous = word;
  }
  return said;
}

std::string did_you_mean(Mode mode, int bits) {
  return fmt::format("did you mean '{}'?", to_string(Cipher{mode, bits}));
}

}  // namespace

std::vector<std::string> letters_and_numbers(std::string_view text) {
  const std::string letters = lower(text);
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  std::string spaced;
  for (const char letter : letters) {
    const bool in_a_word = is_digit(letter) || (letter >= 'a' && letter <= 'z');
    if (!spaced.empty() && is_digit(letter) != is_digit(spaced.back())) spaced += ' ';
    spaced += in_a_word ? letter : ' ';
  }
  return split(spaced, " ");
}

std::string cipher_hint(std::string_view name) {
  const std::vector<std::string> words = letters_and_numbers(name);
  const Reading said = read_words(words);
  if (!said.aes) return "";
  if (!said.foreign_mode.empty()) {
    return fmt::format("aesbench has no {}, but ECB, CBC, CTR, CFB128, OFB, XTS and GCM",
                       said.foreign_mode);
  }
  if (said.mode == Mode::xts && said.bits == 512) {
    return did_you_mean(Mode::xts, 256) + " Here an XTS name gives the bits of one of its two keys";
  }
  if (said.disk && said.mode) {
    // cryptsetup's default key is AES-256's.
    return did_you_mean(*said.mode, said.bits == 128 ? 128 : 256) +
           " To time it on a disk's sectors, add --workload dm-crypt";
  }
  if (said.bits > 256 || (said.mode == Mode::xts && said.bits == 192)) return "";
  if (said.mode) return did_you_mean(*said.mode, said.bits == 0 ? 128 : said.bits);
  if (said.bits != 0 && words.size() == 2) {
    return did_you_mean(Mode::cbc, said.bits) + " That is what OpenSSL means by it";
  }
  return "";
}

}  // namespace aesbench
