#include "results/row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "api/text.hpp"
#include "results/writer.hpp"

namespace aesbench {
namespace {

void check_cell(const Column& column, const std::string& cell) {
  if (cell.empty() || column.type == Column::Type::text) return;
  const bool is_number = std::isfinite(parse_decimal(cell).value_or(NAN));
  const bool is_count = cell.find_first_not_of("0123456789") == std::string::npos;
  // As when 0.25 has lost its point.
  const bool leading_zero = cell.size() > 1 && cell[0] == '0' && cell[1] != '.';
  const bool ends_in_digits = cell.front() != '.' && cell.back() != '.';
  if ((column.type == Column::Type::count ? is_count : is_number) && !leading_zero &&
      ends_in_digits)
    return;
  throw InputError(
      fmt::format("`{}` is '{:.40}', which aesbench does not write", column.name, cell));
}

void check_format(const ResultRow& row) {
  if (row.number("format") == result_format) return;
  throw InputError(fmt::format("its format is '{}', and this aesbench writes format {}",
                               row["format"], result_format));
}

// A spreadsheet may round a figure, or take its point for a mark of thousands.
void check_figures(const ResultRow& row) {
  if (row["status"] != "ok") return;
  const auto figure = [&](const char* column) { return row.number(column).value_or(NAN); };
  const auto require = [&](const char* column, bool fits) {
    if (fits || row[column].empty()) return;
    throw InputError(
        fmt::format("`{}` is '{}', which the rest of the row contradicts", column, row[column]));
  };
  const auto require_near = [&](const char* column, double implied) {
    require(column, std::abs(figure(column) / implied - 1) < 1e-4);
  };
  // Far looser than any machine, but a lost point is a factor of 10^15 or so.
  const auto require_under = [&](const char* column, double most) {
    require(column, figure(column) < 1e6 * most);
  };
  const double threads = figure("threads");
  const double seconds = figure("seconds");
  if (row["bytes_per_second"].empty()) throw InputError("an `ok` row has no rate");
  require_near("bytes_per_second", figure("bytes") * threads / seconds);
  require_near("kernel_bytes_per_second", figure("bytes") * threads / figure("kernel_seconds"));
  require_near("messages_per_second", figure("messages") * threads / seconds);
  require("ci_low", figure("ci_low") <= figure("bytes_per_second"));
  require("ci_high", figure("ci_high") >= figure("bytes_per_second"));
  require_under("cycles_per_byte", 1e9 * seconds / figure("bytes"));
  require_under("latency_p50_seconds", seconds);
  require_under("cpu_seconds", seconds);
}

}  // namespace

std::vector<std::string> ResultRow::column_names() {
  std::vector<std::string> names;
  for (const Column& column : columns()) names.emplace_back(column.name);
  return names;
}

const std::string& ResultRow::operator[](std::string_view column) const {
  const auto& all = columns();
  const auto named = [&](const Column& known) { return known.name == column; };
  const auto found = std::find_if(all.begin(), all.end(), named);
  return cells.at(found != all.end() ? found - all.begin()
                                     : find_name("column", column, column_names()));
}

std::optional<double> ResultRow::number(std::string_view column) const {
  return parse_decimal((*this)[column]);
}

std::string valid_cell(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return valid_utf8(std::move(text));
}

ResultRow row_of(const Case& what, const Outcome& outcome) {
  ResultRow row;
  row.cells.reserve(columns().size());
  for (const Column& column : columns())
    row.cells.push_back(valid_cell(column.cell(what, outcome)));
  return row;
}

ResultRow stored_row(
    const std::function<std::optional<std::string>(std::string_view)>& cell_named) {
  ResultRow row;
  row.cells.reserve(columns().size());
  for (const Column& column : columns()) {
    std::optional<std::string> cell = cell_named(column.name);
    if (!cell && column.in_older_row == nullptr) {
      throw InputError(fmt::format("the column `{}` is missing", column.name));
    }
    row.cells.push_back(cell ? std::move(*cell) : column.in_older_row(row));
    if (column.name == "format") check_format(row);
    check_cell(column, row.cells.back());
  }
  check_figures(row);
  return row;
}

std::string identity(const ResultRow& row) {
  std::string text = fmt::format("{}:{}/{}/{}/{}/threads:{}", row["backend"], row["kernel"],
                                 row["cipher"], row["direction"], row["bytes"], row["threads"]);
  if (row.number("depth") > 1) text += "/depth:" + row["depth"];
  if (!row["workload"].empty()) {
    text += fmt::format("/workload:{}/keys:{}/burst:{}/messages:{}", row["workload"], row["keys"],
                        row["burst"], row["messages"]);
  }
  if (const std::string& offered = row["offered_messages_per_second"]; !offered.empty()) {
    text += "/offered:" + offered;
  }
  return row["settings"].empty() ? text : text + "/" + row["settings"];
}

std::map<std::string, std::string> pairs_of(std::string_view cell) {
  std::map<std::string, std::string> pairs;
  for (const std::string& pair : split(cell, ";")) {
    const std::size_t equals = pair.find('=');
    if (equals != std::string::npos) pairs[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  return pairs;
}

bool is_flagged(const ResultRow& row, const std::string& counter) {
  const std::string value = pairs_of(row["counters"])[counter];
  return !value.empty() && value != "0";
}

bool raised_no_interrupt(const ResultRow& row) {
  return pairs_of(row["counters"])["interrupts"] == "0";
}

}  // namespace aesbench
