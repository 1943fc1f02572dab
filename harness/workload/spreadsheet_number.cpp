#include "workload/spreadsheet_number.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "aesbench/error.hpp"

namespace aesbench {
namespace {

void drop_spacers(std::string& cell) {
  // No-break, narrow and thin spaces, and both apostrophes.
  for (const std::string_view spacer : {"\u00a0", "\u202f", "\u2009", "\u2019", "'", " "}) {
    for (auto at = cell.find(spacer); at != cell.npos; at = cell.find(spacer, at)) {
      cell.erase(at, spacer.size());
    }
  }
}

// Where commas part the cells, a point is the decimal mark; and where semicolons do, a comma is.
bool surely_groups(char mark, char separator) {
  return (mark == ',' && separator == ',') || (mark == '.' && separator == ';');
}

}  // namespace

bool is_grouped(std::string_view text, char mark) {
  if (text.size() < 5 || text.size() % 4 == 0 || text[0] == '0') return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_mark = (text.size() - i) % 4 == 0;
    if (is_mark ? text[i] != mark : text[i] < '0' || text[i] > '9') return false;
  }
  return true;
}

std::string plain_number(std::string cell, char separator) {
  constexpr std::size_t longest_number = 64;
  if (cell.size() > longest_number) {
    throw InputError(fmt::format("'{:.40}...' is too long for a number", cell));
  }
  drop_spacers(cell);
  if (cell.find("E+") != cell.npos || cell.find("e+") != cell.npos) {
    throw InputError(fmt::format("'{}' may have lost digits; save it as a plain number", cell));
  }
  const std::size_t last = cell.find_last_of(".,");
  if (last == cell.npos) return cell;
  const char mark = cell[last];
  const bool ends_in_zeros = cell.find_first_not_of('0', last + 1) == cell.npos;
  if (is_grouped(cell, mark)) {
    if (ends_in_zeros && cell.find(mark) == last && !surely_groups(mark, separator)) {
      throw InputError(
          fmt::format("'{}' could be a decimal or a thousand; save it without grouping", cell));
    }
    std::erase(cell, mark);
  } else if (ends_in_zeros) {
    cell.erase(last);
    const char other_mark = mark == ',' ? '.' : ',';
    if (is_grouped(cell, other_mark)) std::erase(cell, other_mark);
  }
  return cell;
}

}  // namespace aesbench
