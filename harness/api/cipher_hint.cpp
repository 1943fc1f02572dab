#include "api/cipher_hint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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
  bool chacha = false;
  bool disk = false;  // it has one of dm-crypt's ways to make an IV
  int bits = 0;
  std::optional<Mode> mode;
  std::string foreign_mode;
};

Reading read_words(std::vector<std::string> words) {
  Reading said;
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::string& word = words[i];
    if (word.starts_with("aes")) {
      said.aes = true;
      word.erase(0, 3);
    }
    const bool a_length = is_one_of(word, {"128", "192", "256", "384", "512"});
    const bool of_a_hash = i > 0 && words[i - 1] == "sha";
    if (a_length && said.bits == 0 && !of_a_hash) said.bits = std::stoi(word);
    if (const auto mode = mode_named(std::span(words).subspan(i))) {
      if (mode->ours) said.mode = mode->ours;
      if (!mode->ours) said.foreign_mode = mode->name;
      i += mode->words - 1;
    }
    said.chacha |= word.starts_with("chacha");
    said.disk |= is_one_of(word, {"plain", "essiv", "benbi", "eboiv"});
    // In a vector file's prose these may be plain words, but not in a cipher's name.
    if (is_one_of(word, {"wrap", "cts", "lrw"})) said.foreign_mode = word;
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

std::optional<NamedMode> mode_named(std::span<const std::string> words) {
  // The longest come first, since "gcm-siv" begins as "gcm" does.
  static const std::vector<std::pair<std::vector<std::string>, NamedMode>> known = [] {
    std::vector<std::pair<std::vector<std::string>, NamedMode>> all;
    const auto add = [&](const std::string& name, std::optional<Mode> ours) {
      const std::vector<std::string> parts = letters_and_numbers(name);
      all.push_back({parts, {name, ours, parts.size()}});
    };
    for (const Mode mode : all_modes()) add(to_string(mode), mode);
    for (const char* name :
         {"cfb1", "cfb8", "cfb64", "ocb", "siv", "cbc-hmac-sha1", "cbc-hmac-sha512"}) {
      add(name, std::nullopt);
    }
    std::ranges::stable_sort(all, std::greater{}, [](const auto& one) { return one.second.words; });
    return all;
  }();
  for (const auto& [parts, mode] : known) {
    if (parts.size() <= words.size() && std::ranges::equal(parts, words.first(parts.size()))) {
      return mode;
    }
  }
  return std::nullopt;
}

std::string lacks_mode(std::string_view name) {
  std::vector<std::string> names;
  for (const Mode mode : all_modes()) names.push_back(to_string(mode));
  return fmt::format("aesbench has no {}; its modes are {}", name, fmt::join(names, ", "));
}

std::string cipher_hint(std::string_view name) {
  const std::vector<std::string> words = letters_and_numbers(name);
  const Reading said = read_words(words);
  if (!said.aes) return said.chacha ? did_you_mean(Mode::chacha20_poly1305, 256) : "";
  if (!said.foreign_mode.empty()) return lacks_mode(said.foreign_mode);
  if (said.mode && info_of(*said.mode).key_parts == 2 && said.bits == 512) {
    return did_you_mean(*said.mode, 256) +
           " In aesbench, the bits in an XTS name are those of one of its two keys";
  }
  if (said.disk && said.mode) {
    // cryptsetup's default key is AES-256's.
    return did_you_mean(*said.mode, said.bits == 128 ? 128 : 256) +
           " To time it on a disk's sectors, add --workload dm-crypt";
  }
  if (said.bits > 256) return "";
  if (said.mode && said.bits != 0 && !info_of(*said.mode).key_bits.includes(said.bits)) return "";
  if (said.mode) return did_you_mean(*said.mode, said.bits == 0 ? 128 : said.bits);
  if (said.bits != 0 && words.size() == 2) {
    return did_you_mean(Mode::cbc, said.bits) + " That is what OpenSSL means by it";
  }
  return "";
}

}  // namespace aesbench
