#include "api/rates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "aesbench/error.hpp"
#include "api/sizes.hpp"
#include "api/text.hpp"

namespace aesbench {
namespace {

constexpr double least_rate = 1;
constexpr double most_rate = 1e15;

[[noreturn]] void refuse_rate(std::string_view text, std::string_view cause) {
  throw InputError(fmt::format(
      "cannot read the rate '{:.40}': {}; write it like 10Gbit/s, 500MB/s or 2Mpps", text, cause));
}

// Takes a prefix such as G or Mi off the unit.
double take_rate_prefix(std::string& unit) {
  const std::size_t place = std::string_view("kmgt").find(lower(unit.substr(0, 1)));
  if (unit.empty() || place == std::string_view::npos || lower(unit).starts_with("msg")) return 1;
  const bool is_binary = lower(unit).substr(1).starts_with("ib");
  unit.erase(0, is_binary ? 2 : 1);
  return std::pow(is_binary ? 1024 : 1000, place + 1);
}

// Only a letter's case tells Gb/s from GB/s, so "gb/s" and "GB/S" might be either.
Rate::Unit rate_unit_of(std::string_view text, const std::string& with_prefix,
                        const std::string& unit) {
  const auto is_one_of = [](const std::string& word, std::initializer_list<const char*> words) {
    return std::ranges::find(words, word) != words.end();
  };
  const std::string word = lower(unit);
  if (is_one_of(word, {"pps", "p/s", "pkt/s", "packets/s", "msg/s"})) return Rate::Unit::messages;
  if (word == "iops") return Rate::Unit::requests;
  if (is_one_of(word, {"bit", "bit/s", "bits/s"}) || unit == "bps") return Rate::Unit::bits;
  if (is_one_of(word, {"byte/s", "bytes/s"})) return Rate::Unit::bytes;
  if (is_one_of(unit, {"B/s", "Bps"})) return Rate::Unit::bytes;
  if (unit == "b/s" && with_prefix != lower(with_prefix)) return Rate::Unit::bits;
  if (is_one_of(word, {"b/s", "bps"})) refuse_rate(text, "it could be bits or bytes");
  refuse_rate(text, unit.empty() ? "it has no unit" : "its unit is unknown");
}

Rate parse_rate(std::string_view text) {
  text = trim(text);
  const std::size_t digits = std::min(text.find_first_not_of("0123456789.eE"), text.size());
  const std::optional<double> number = parse_decimal(text.substr(0, digits));
  if (!number) refuse_rate(text, "it does not begin with a number");
  const std::string with_prefix(trim(text.substr(digits)));
  std::string unit = with_prefix;
  const double per_second = *number * take_rate_prefix(unit);
  const Rate rate{per_second, rate_unit_of(text, with_prefix, unit)};
  if (!(per_second >= least_rate && per_second <= most_rate)) {
    refuse_rate(text, "it is not between 1 and 10^15 a second");
  }
  return rate;
}

}  // namespace

double Rate::messages_per_second(double mean_bytes) const {
  if (unit == Unit::messages) return per_second;
  return per_second / (unit == Unit::bits ? 8 : 1) / mean_bytes;
}

std::vector<Rate> parse_rate_range(std::string_view text) {
  const std::optional<RangeText> range = split_range(text);
  if (!range) return {parse_rate(text)};
  const Rate::Unit unit = parse_rate(range->first).unit;
  const auto parse = [&](std::string_view part) {
    const bool is_factor = !range->adds && part.data() == range->step.data();
    if (is_factor) return parse_decimal(trim(part)).value_or(0);
    const Rate rate = parse_rate(part);
    if (rate.unit != unit) refuse_rate(text, "its parts have different units");
    return rate.per_second;
  };
  std::vector<Rate> rates;
  for (const double each : expand_range(text, *range, parse)) rates.push_back({each, unit});
  return rates;
}

std::string to_string(Rate rate, int digits, std::string_view gap) {
  constexpr std::array prefixes = {"", "k", "M", "G", "T"};
  constexpr std::array units = {"bit/s", "B/s", "pps", "IOPS"};
  // Rounded first, so that 999.9 becomes 1k and not 1e+03.
  double value = parse_decimal(fmt::format("{:.{}g}", rate.per_second, digits)).value_or(0);
  std::size_t prefix = 0;
  for (; value >= 1000 && prefix + 1 < prefixes.size(); ++prefix) value /= 1000;
  return fmt::format("{:.{}g}{}{}{}", value, std::max(digits, 3), gap, prefixes.at(prefix),
                     units.at(static_cast<std::size_t>(rate.unit)));
}

}  // namespace aesbench
