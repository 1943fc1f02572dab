#pragma once

#include <algorithm>
#include <string_view>

namespace aesbench {

// Takes the first line off the text, whichever way it ends.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  const std::size_t end_bytes = text.substr(line.size(), 2) == "\r\n" ? 2 : 1;
  text.remove_prefix(std::min(text.size(), line.size() + end_bytes));
  return line;
}

}  // namespace aesbench
