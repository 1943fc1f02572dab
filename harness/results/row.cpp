#include "results/row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "api/text.hpp"

namespace aesbench {
namespace {

void check_cell(const Column& column, const std::string& cell) {
  if (cell.empty() || column.type == Column::Type::text) return;
  const bool digits = cell.find_first_not_of("0123456789") == std::string::npos &&
                      (cell[0] != '0' || cell.size() == 1);
  const bool is_number = std::isfinite(parse_decimal(cell).value_or(NAN));
  if (column.type == Column::Type::count ? digits : is_number) return;
  throw InputError(
      fmt::format("`{}` is '{:.40}', which aesbench does not write", column.name, cell));
}

void check_format(const ResultRow& row) {
  if (row.number("format") == result_format) return;
  throw InputError(fmt::format("its format is '{}', and this aesbench writes format {}",
                               row["format"], result_format));
}

// A spreadsheet may round a figure, or take its point for a mark of thousands.
void check_rate(const ResultRow& row) {
  if (row["status"] != "ok") return;
  const auto figure = [&](const char* column) { return row.number(column).value_or(NAN); };
  const double implied = figure("bytes") * figure("threads") / figure("seconds");
  if (std::abs(figure("bytes_per_second") / implied - 1) < 1e-4) return;
  throw InputError(fmt::format("the rate '{}' is not what `bytes`, `threads` and `seconds` give",
                               row["bytes_per_second"]));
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

ResultRow row_of(const Case& what, const Outcome& outcome) {
  ResultRow row;
  row.cells.reserve(columns().size());
  for (const Column& column : columns()) {
    std::string text = column.cell(what, outcome);
    // A driver's message may hold line ends or escapes; a row stays one line.
    std::replace_if(
        text.begin(), text.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
    row.cells.push_back(std::move(text));
  }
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
  check_rate(row);
  return row;
}

std::string identity(const ResultRow& row) {
  std::string text = fmt::format("{}:{}/{}/{}/{}/threads:{}", row["backend"], row["kernel"],
                                 row["cipher"], row["direction"], row["bytes"], row["threads"]);
  if (!row["workload"].empty()) {
    text += fmt::format("/workload:{}/keys:{}/burst:{}/messages:{}", row["workload"], row["keys"],
                        row["burst"], row["messages"]);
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

}  // namespace aesbench
