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

struct Step {
  std::uint64_t factor = 2;
  std::uint64_t increment = 0;
};

Step parse_step(std::string_view text) {
  const std::string_view kind = text.substr(0, 1);
  if (kind != "x" && kind != "X" && kind != "*" && kind != "+") {
    throw InputError(fmt::format("cannot read the step '{}'; write it like x4 or +512", text));
  }
  const std::uint64_t amount = parse_size(text.substr(1));
  if (amount < (kind == "+" ? 1 : 2)) {
    throw InputError(fmt::format("the step '{}' does not advance; use x2, +1 or more", text));
  }
  return kind == "+" ? Step{1, amount} : Step{amount, 0};
}

}  // namespace

std::uint64_t parse_size(std::string_view text) { return SizeReader(text).read(); }

std::vector<std::uint64_t> parse_size_range(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) return {parse_positive_size(text)};
  const std::string_view rest = text.substr(dots + 2);
  const std::size_t colon = rest.find(':');
  const std::string_view first_text = text.substr(0, dots);
  const std::string_view last_text = rest.substr(0, colon);
  if (trim(first_text).empty() || trim(last_text).empty()) {
    throw InputError(fmt::format("range '{}' lacks an end; write it like 16..2^20", text));
  }
  const std::uint64_t first = parse_positive_size(first_text);
  const std::uint64_t last = parse_positive_size(last_text);
  if (first > last) {
    throw InputError(
        fmt::format("range '{}' is reversed; write {}..{}", text, last_text, first_text));
  }
  const Step step =
      colon == std::string_view::npos ? Step{} : parse_step(trim(rest.substr(colon + 1)));

  std::vector<std::uint64_t> sizes;
  for (std::uint64_t size = first; size < last;) {
    sizes.push_back(size);
    if (sizes.size() >= max_sizes_in_range) {
      throw InputError(fmt::format("range '{}' has more than {} sizes; use a larger step", text,
                                   max_sizes_in_range));
    }
    if (__builtin_mul_overflow(size, step.factor, &size) ||
        __builtin_add_overflow(size, step.increment, &size)) {
      break;
    }
  }
  sizes.push_back(last);
  return sizes;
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
