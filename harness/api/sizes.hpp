#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace aesbench {

inline constexpr std::size_t max_sizes_in_range = 100'000;

// 4096, 2^12, 4K and 4KiB are equal; 4kB is 4000. Zero is allowed.
std::uint64_t parse_size(std::string_view text);

// One size, or `A..B` with an optional `:xN` or `:+N` step. A range ends on B. Zero is refused.
std::vector<std::uint64_t> parse_size_range(std::string_view text);

// "16 B", "4 KiB", "1202 B": always exact.
std::string format_size(std::uint64_t bytes);

}  // namespace aesbench
