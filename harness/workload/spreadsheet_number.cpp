#include "workload/spreadsheet_number.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "aesbench/error.hpp"
#include "api/text.hpp"

namespace aesbench {
namespace {

// Whether it is digits in groups of three, as "1,500" is for a comma.
bool is_grouped(std::string_view text, char mark) {
  if (text.size() < 5 || text.size() % 4 == 0 || text[0] == '0') return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_mark = (text.size() - i) % 4 == 0;
    if (is_mark ? text[i] != mark : text[i] < '0' || text[i] > '9') return false;
  }
  return true;
}

// Only where they group digits, so that "7 64" stays two numbers.
void drop_spacers(std::string& cell) {
  // No-break, narrow and thin spaces, and both apostrophes.
  for (const std::string_view spacer : {"\u00a0", "\u202f", "\u2009", "\u2019", "'"}) {
    for (auto at = cell.find(spacer); at != cell.npos; at = cell.find(spacer, at)) {
      cell.replace(at, spacer.size(), " ");
    }
  }
  cell = std::string(trim(cell));
  if (is_grouped(trim(cell.substr(0, cell.find_first_not_of("0123456789 "))), ' ')) {
    std::erase(cell, ' ');
  }
}

void refuse_odd_forms(const std::string& cell) {
  constexpr std::size_t longest_number = 64;
  if (cell.size() > longest_number) {
    throw InputError(fmt::format("'{:.40}...' is too long for a number", cell));
  }
  if (cell.find("E+") != cell.npos || cell.find("e+") != cell.npos) {
    throw InputError(fmt::format("'{}' may have lost digits; save it as a plain number", cell));
  }
}

[[noreturn]] void refuse_grouping(const std::string& cell) {
  throw InputError(
      fmt::format("'{}' could be a decimal or a thousand; save it without grouping", cell));
}

// Where commas part the cells, a point is the decimal mark; and where semicolons do, a comma is.
bool surely_groups(char mark, char separator) {
  return (mark == ',' && separator == ',') || (mark == '.' && separator == ';');
}

}  // namespace

std::string plain_decimal(std::string cell) {
  refuse_odd_forms(cell);
  drop_spacers(cell);
  if (is_grouped(cell, '.') || is_grouped(cell, ',')) refuse_grouping(cell);
  std::ranges::replace(cell, ',', '.');
  return cell;
}

std::string plain_number(std::string cell, char separator) {
  refuse_odd_forms(cell);
  drop_spacers(cell);
  const std::size_t last = cell.find_last_of(".,");
  if (last == cell.npos) return cell;
  const char mark = cell[last];
  const bool ends_in_zeros = cell.find_first_not_of('0', last + 1) == cell.npos;
  if (is_grouped(cell, mark)) {
    if (ends_in_zeros && cell.find(mark) == last && !surely_groups(mark, separator)) {
      refuse_grouping(cell);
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
