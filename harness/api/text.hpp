#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aesbench/cipher.hpp"

namespace aesbench {

std::string lower(std::string_view text);
std::string_view trim(std::string_view text);

// "1 key", or "2 keys".
std::string counted(std::uint64_t count, std::string_view thing);

// The trimmed, non-empty parts between any of the separators.
std::vector<std::string> split(std::string_view text, std::string_view separators);

// The index of `name` in `known`, ignoring case. Throws InputError with the choices, and a
// suggestion if one is near.
std::size_t find_name(std::string_view what, std::string_view name,
                      const std::vector<std::string>& known);

// Nothing unless all of `text` is a number. It is the same in every locale.
std::optional<double> parse_decimal(std::string_view text);

// `what` names the value in errors. The value itself is not quoted, since it may be a key.
std::vector<std::uint8_t> parse_hex(std::string_view what, std::string_view text);

}  // namespace aesbench
