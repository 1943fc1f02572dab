#include "fpga/user/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "aesbench/error.hpp"

namespace aesbench::fpga {
namespace {

constexpr std::string_view name_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
constexpr std::string_view spaces = " \t\r\n\f\v";

// Takes so much off the front of the text, or all that there is.
std::string_view take(std::string_view& text, std::size_t count) {
  const std::string_view taken = text.substr(0, count);
  text.remove_prefix(taken.size());
  return taken;
}

// Returns whether any text is left.
bool skip_spaces_and_comments(std::string_view& text) {
  while (true) {
    take(text, text.find_first_not_of(spaces));
    if (text.starts_with("//")) {
      take(text, text.find('\n'));
    } else if (text.starts_with("/*")) {
      take(text, text.find("*/", 2));
      take(text, 2);
    } else {
      return !text.empty();
    }
  }
}

std::size_t length_of_string(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"' && text[end] != '\n')
    end += text[end] == '\\' ? 2 : 1;
  return end + 1;
}

// From just after the $.
std::string take_variable(std::string_view& text) {
  const bool bracketed = text.starts_with('{') || text.starts_with('(');
  if (bracketed) take(text, 1);
  const std::string name(take(text, text.find_first_not_of(name_letters)));
  if (bracketed && take(text, 1).find_first_of("})") != 0)
    throw InputError(fmt::format("the variable '{}' lacks its closing bracket", name));
  const char* value = std::getenv(name.c_str());
  if (value == nullptr) throw InputError(fmt::format("the variable ${} is not set", name));
  return value;
}

std::string take_list_word(std::string_view& text) {
  std::string word;
  char open_quote = 0;
  while (!text.empty() && (open_quote != 0 || spaces.find(text[0]) == std::string_view::npos)) {
    const char letter = take(text, 1)[0];
    // A ' within a word is a number's, as in 8'h1b.
    const bool opens = open_quote == 0 && (letter == '"' || (letter == '\'' && word.empty()));
    if (opens) {
      open_quote = letter;
    } else if (open_quote != 0 && letter == open_quote) {
      open_quote = 0;
    } else if (letter == '$') {
      word += take_variable(text);
    } else if (letter == '\\' && text.find_first_of(" \"'\\") == 0) {
      word += take(text, 1);
    } else {
      word += letter;
    }
  }
  if (open_quote != 0) throw InputError("a quotation mark is never closed");
  return word;
}

}  // namespace

bool is_name(std::string_view word) { return word.find_first_of(name_letters) == 0; }

std::vector<std::string_view> verilog_words(std::string_view text) {
  std::vector<std::string_view> words;
  while (skip_spaces_and_comments(text)) {
    std::size_t length = text.starts_with("::") ? 2 : 1;
    if (text[0] == '"') length = length_of_string(text);
    if (text[0] == '`' || is_name(text.substr(0, 1)))
      length = text.find_first_not_of(name_letters, 1);
    words.push_back(take(text, length));
  }
  return words;
}

std::vector<std::string> list_words(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) take(text, byte_order_mark.size());
  std::vector<std::string> words;
  while (skip_spaces_and_comments(text)) {
    if (text[0] == '#') {
      take(text, text.find('\n'));
    } else if (std::string word = take_list_word(text); !word.empty()) {
      words.push_back(std::move(word));
    }
  }
  return words;
}

}  // namespace aesbench::fpga
