// Text with a length, and perhaps a count, on each line, as an editor or a spreadsheet saves it.
#pragma once

#include <string>
#include <string_view>

#include "workload/mix.hpp"

namespace aesbench {

// Each line's length and count, without those whose count is zero. Throws InputError with `name`,
// the line and the cause.
Mix parse_length_lines(std::string_view text, const std::string& name);

}  // namespace aesbench
