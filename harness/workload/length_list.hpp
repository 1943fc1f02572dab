// Text with a length on each line, as an editor, a spreadsheet or tshark saves it.
#pragma once

#include <string>
#include <string_view>

#include "workload/mix.hpp"

namespace aesbench {

struct LengthList {
  Mix lines;  // without those whose count is zero; the weights add up within 64 bits
  bool has_counts = false;
  std::vector<std::string> ignored_columns;  // of a list without counts, in case one held them
};

// Throws InputError with `name`, the line and the cause.
LengthList parse_length_list(std::string_view text, const std::string& name);

}  // namespace aesbench
