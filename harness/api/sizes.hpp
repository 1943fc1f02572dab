#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace aesbench {

inline constexpr std::size_t max_sizes_in_range = 100'000;

// 4096, 2^12, 4K and 4KiB are equal; 4kB is 4000. Zero is allowed.
std::uint64_t parse_size(std::string_view text);

// The parts of `A..B`, with an optional `:xN` or `:+N` step. Without a step it doubles.
struct RangeText {
  std::string_view first;
  std::string_view last;
  bool adds = false;
  std::string_view step = "2";
};

// Nothing if there are no dots. Throws InputError.
std::optional<RangeText> split_range(std::string_view text);

// One size, or `A..B` with an optional `:xN` or `:+N` step. A range ends on B. Zero is refused.
std::vector<std::uint64_t> parse_size_range(std::string_view text);

// The same over any numbers from zero, which `parse` reads.
std::vector<double> expand_range(std::string_view text, const RangeText& range,
                                 const std::function<double(std::string_view)>& parse);

// "16 B", "4 KiB", "1202 B": always exact.
std::string format_size(std::uint64_t bytes);

}  // namespace aesbench
