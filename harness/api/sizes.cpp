#include "api/sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "aesbench/error.hpp"
#include "api/text.hpp"

namespace aesbench {
namespace {

constexpr std::string_view prefixes = "kmgtpe";

class SizeReader {
 public:
  explicit SizeReader(std::string_view text) : text_(text), lowered_(lower(trim(text))) {}

  std::uint64_t read() {
    std::uint64_t value = digits();
    std::uint64_t divisor = 1;
    if (skip("^") || skip("**")) {
      value = power(value, digits());
    } else if (skip(".")) {
      const std::size_t first = at_;
      const std::uint64_t fraction = digits();
      divisor = power(10, at_ - first);
      if (__builtin_add_overflow(times(value, divisor), fraction, &value)) too_large();
    }
    const std::uint64_t scale = unit();
    value = times(value, scale);
    // "1.000" is a thousand to many readers, so a fraction needs a unit.
    if (value % divisor != 0 || (divisor > 1 && scale == 1)) {
      throw InputError(
          fmt::format("size '{}' is not a whole number of bytes; write it without a point", text_));
    }
    return value / divisor;
  }

 private:
  bool skip(std::string_view token) {
    if (lowered_.compare(at_, token.size(), token) != 0) return false;
    at_ += token.size();
    return true;
  }

  std::uint64_t digits() {
    std::uint64_t value = 0;
    const char* first = lowered_.data();
    const auto [end, error] = std::from_chars(first + at_, first + lowered_.size(), value);
    if (error == std::errc::result_out_of_range) too_large();
    if (error != std::errc{}) malformed();
    at_ = end - first;
    return value;
  }

  std::uint64_t unit() const {
    const std::string_view name = trim(std::string_view(lowered_).substr(at_));
    if (name.empty() || name == "b") return 1;
    const std::size_t prefix = prefixes.find(name[0]);
    const std::string_view rest = name.substr(1);
    if (prefix == std::string_view::npos) malformed();
    if (!rest.empty() && rest != "i" && rest != "ib" && rest != "b") malformed();
    return power(rest == "b" ? 1000 : 1024, prefix + 1);
  }

  std::uint64_t times(std::uint64_t one, std::uint64_t other) const {
    if (__builtin_mul_overflow(one, other, &one)) too_large();
    return one;
  }

  std::uint64_t power(std::uint64_t base, std::uint64_t exponent) const {
    std::uint64_t value = 1;
    // 64 steps overflow for any base above 1, and change nothing more for 0 and 1.
    for (auto left = std::min<std::uint64_t>(exponent, 64); left > 0; --left) {
      value = times(value, base);
    }
    return value;
  }

  [[noreturn]] void too_large() const {
    throw InputError(fmt::format("size '{}' does not fit in 64 bits; use a smaller one", text_));
  }
  [[noreturn]] void malformed() const {
    throw InputError(
        fmt::format("cannot read '{}' as a size; write it like 4096, 2^12, 4K or 4kB", text_));
  }

  std::string_view text_;
  std::string lowered_;
  std::size_t at_ = 0;
};

std::uint64_t parse_positive_size(std::string_view text) {
  const std::uint64_t size = parse_size(text);
  if (size == 0) throw InputError(fmt::format("size '{}' is 0 bytes; use 1 or more", text));
  return size;
}

// Adds or multiplies. Gives nothing past the largest number.
std::optional<std::uint64_t> advance(std::uint64_t value, bool adds, std::uint64_t step) {
  const bool overflows = adds ? __builtin_add_overflow(value, step, &value)
                              : __builtin_mul_overflow(value, step, &value);
  return overflows ? std::nullopt : std::optional(value);
}

// Rounded, so that steps of 0.1 reach 0.3.
std::optional<double> advance(double value, bool adds, double step) {
  return parse_decimal(fmt::format("{:.14g}", adds ? value + step : value * step));
}

template <typename Number>
std::vector<Number> expand(std::string_view text, const RangeText& range, Number first, Number last,
                           Number step) {
  if (first > last) {
    throw InputError(
        fmt::format("range '{}' is reversed; write {}..{}", text, range.last, range.first));
  }
  if (!(step > (range.adds ? 0 : 1))) {
    throw InputError(fmt::format("the step '{}{}' does not advance; use x2, +1 or more",
                                 range.adds ? '+' : 'x', range.step));
  }
  if (first == 0 && !range.adds) {
    throw InputError(fmt::format("range '{}' cannot multiply 0; add a step such as :+1", text));
  }
  std::vector<Number> values;
  for (std::optional<Number> value = first; value && *value < last;
       value = advance(*value, range.adds, step)) {
    values.push_back(*value);
    if (values.size() >= max_sizes_in_range) {
      throw InputError(fmt::format("range '{}' has more than {} values; use a larger step", text,
                                   max_sizes_in_range));
    }
  }
  values.push_back(last);
  return values;
}

}  // namespace

std::uint64_t parse_size(std::string_view text) { return SizeReader(text).read(); }

std::optional<RangeText> split_range(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) return std::nullopt;
  const std::string_view rest = text.substr(dots + 2);
  const std::size_t colon = rest.find(':');
  RangeText range{text.substr(0, dots), rest.substr(0, colon)};
  if (trim(range.first).empty() || trim(range.last).empty()) {
    throw InputError(fmt::format("range '{}' lacks an end; write it like 16..2^20", text));
  }
  if (colon == std::string_view::npos) return range;
  const std::string_view step = trim(rest.substr(colon + 1));
  if (step.find_first_of("xX*+") != 0) {
    throw InputError(fmt::format("cannot read the step '{}'; write it like x4 or +512", step));
  }
  range.adds = step[0] == '+';
  range.step = step.substr(1);
  return range;
}

std::vector<std::uint64_t> parse_size_range(std::string_view text) {
  const std::optional<RangeText> range = split_range(text);
  if (!range) return {parse_positive_size(text)};
  const std::uint64_t first = parse_positive_size(range->first);
  const std::uint64_t last = parse_positive_size(range->last);
  return expand(text, *range, first, last, parse_size(range->step));
}

std::vector<double> expand_range(std::string_view text, const RangeText& range,
                                 const std::function<double(std::string_view)>& parse) {
  const double first = parse(range.first);
  const double last = parse(range.last);
  return expand(text, range, first, last, parse(range.step));
}

std::string format_size(std::uint64_t bytes) {
  const char* name = "B";
  for (const char* larger : {"KiB", "MiB", "GiB", "TiB"}) {
    if (bytes == 0 || bytes % 1024 != 0) break;
    bytes /= 1024;
    name = larger;
  }
  return fmt::format("{} {}", bytes, name);
}

}  // namespace aesbench
