#include "api/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

#include "aesbench/error.hpp"

namespace aesbench {
namespace {

// The fewest letters to add, drop, replace, or swap with a neighbour.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replaced = above[j - 1] + (from[i - 1] != to[j - 1] ? 1 : 0);
      row[j] = std::min({replaced, above[j] + 1, row[j - 1] + 1});
      const bool swapped = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
      if (swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

// A slip of the finger, or two in a long word; or a word that was cut short or lengthened.
bool is_near(std::string_view typed, std::string_view name) {
  const std::size_t shorter = std::min(typed.size(), name.size());
  if (shorter >= 3 && typed.substr(0, shorter) == name.substr(0, shorter)) return true;
  return edit_distance(typed, name) <= std::min<std::size_t>(2, (shorter + 1) / 4);
}

}  // namespace

std::string lower(std::string_view text) {
  std::string result(text);
  // Not std::tolower: in a Turkish locale it has no small I.
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string counted(std::uint64_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, at), text.size());
    if (const auto part = trim(text.substr(at, end - at)); !part.empty()) parts.emplace_back(part);
    at = end + 1;
  }
  return parts;
}

std::size_t find_name(std::string_view what, std::string_view name,
                      const std::vector<std::string>& known) {
  const std::string wanted = lower(trim(name));
  if (const auto found = std::find(known.begin(), known.end(), wanted); found != known.end()) {
    return found - known.begin();
  }
  if (known.empty()) throw InputError(fmt::format("unknown {} '{}': there are none", what, name));
  const auto nearest = std::min_element(known.begin(), known.end(), [&](auto& one, auto& other) {
    return edit_distance(wanted, one) < edit_distance(wanted, other);
  });
  const std::string suggestion =
      is_near(wanted, *nearest) ? fmt::format("; did you mean '{}'?", *nearest) : ".";
  throw InputError(fmt::format("unknown {} '{}'{} The choices are {}", what, name, suggestion,
                               fmt::join(known, ", ")));
}

std::optional<double> parse_decimal(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::vector<std::uint8_t> parse_hex(std::string_view what, std::string_view text) {
  std::string digits = lower(text);
  std::erase_if(digits, [](char letter) { return letter == ' ' || letter == ':'; });
  if (digits.starts_with("0x")) digits.erase(0, 2);
  if (const auto bad = digits.find_first_not_of("0123456789abcdef"); bad != std::string::npos) {
    throw InputError(fmt::format("{} holds '{}'; use hex digits, 0-9 and a-f", what, digits[bad]));
  }
  if (digits.size() % 2 != 0) {
    throw InputError(fmt::format("{} has {} hex digits; each byte takes two", what, digits.size()));
  }
  std::vector<std::uint8_t> bytes(digits.size() / 2);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::from_chars(&digits[2 * i], &digits[2 * i] + 2, bytes[i], 16);
  }
  return bytes;
}

}  // namespace aesbench
