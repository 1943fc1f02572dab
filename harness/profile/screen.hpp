#pragma once

#include "profile/findings.hpp"

namespace aesbench::profile {

inline constexpr std::size_t screen_columns = 80;

// The machine, the table and the advice, for a terminal or as Markdown.
std::string screen_of(const Findings& findings, bool markdown);

}  // namespace aesbench::profile
