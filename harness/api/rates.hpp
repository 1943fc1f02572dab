// Rates, as --rate takes them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace aesbench {

struct Rate {
  enum class Unit { bits, bytes, messages, requests };

  double per_second = 0;
  Unit unit = Unit::bytes;

  bool operator==(const Rate&) const = default;

  // Not for requests, which only a disk trace can turn into messages.
  double messages_per_second(double mean_bytes) const;
};

// `10Gbit/s`, `500MB/s`, `2Mpps` or `50kIOPS`; or `A..B` of those, with an optional `:xN` or
// `:+RATE` step. Throws InputError.
std::vector<Rate> parse_rate_range(std::string_view text);

// "10Gbit/s", in the rate's own unit. `gap` stands between the number and the unit.
std::string to_string(Rate rate, int digits = 7, std::string_view gap = "");

}  // namespace aesbench
