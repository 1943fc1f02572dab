// The line of a list of lengths that names its columns.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace aesbench {

using Cells = std::vector<std::string>;

// A separator of ' ' stands for any run of blanks.
Cells cells_of(std::string_view line, char separator);

struct ListHeader {
  char separator = ',';
  Cells headings;
  std::size_t length = 0;
  std::optional<std::size_t> count;
  std::string unit;  // "b", "k" or "m", as parse_size() reads them; empty if it names none
  bool is_tshark_field = false;
  std::string doubt;  // why rows cannot be read under it, unless it turns out to be a title
};

// Nothing unless one of its cells is, as a whole, a name for a length.
std::optional<ListHeader> read_list_header(std::string_view line);

// Whether a title or an unknown heading says that the figures under it are not bytes.
bool hints_at_another_unit(std::string_view line);

}  // namespace aesbench
