#include <csv.h>
#include <fmt/format.h>

#include <algorithm>

#include "results/writer.hpp"

namespace aesbench {
namespace {

std::string escaped(std::string text) {
  // A spreadsheet would run these as formulas. Readers take the apostrophe off again.
  if (text.find_first_of("=+-@'") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), ' ');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

std::vector<std::string> header() {
  std::vector<std::string> names;
  for (const Column& column : columns()) names.emplace_back(column.name);
  return names;
}

std::string line(std::vector<std::string> cells) {
  std::transform(cells.begin(), cells.end(), cells.begin(), escaped);
  return fmt::format("{}\n", fmt::join(cells, ","));
}

class CsvWriter final : public Writer {
  std::string opening() const override { return line(header()); }
  std::string add(const Row& row, const Case*) override { return line(row.cells); }
  std::string closing() const override { return ""; }
};

}  // namespace

std::unique_ptr<Writer> csv_writer() { return std::make_unique<CsvWriter>(); }

std::vector<Row> read_csv(const std::string& text, const std::string& name) {
  using Rows = std::vector<Row>;
  const auto on_cell = [](void* data, std::size_t bytes, void* rows) {
    std::string_view cell(static_cast<const char*>(data), bytes);
    if (cell.starts_with('\'')) cell.remove_prefix(1);
    static_cast<Rows*>(rows)->back().cells.emplace_back(cell);
  };
  const auto on_line_end = [](int, void* rows) { static_cast<Rows*>(rows)->emplace_back(); };
  Rows rows(1);
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_parse(&parser, text.data(), text.size(), on_cell, on_line_end, &rows);
  csv_fini(&parser, on_cell, on_line_end, &rows);
  csv_free(&parser);
  rows.pop_back();

  if (rows.empty()) return {};
  if (rows[0].cells != header()) {
    throw InputError(
        fmt::format("{}:1: these are not the columns that this aesbench writes; "
                    "resume from an unedited file, or name a new --output",
                    name));
  }
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (rows[i].cells.size() != columns().size()) {
      throw InputError(fmt::format("{}:{}: the row has {} cells, not {}; delete it and try again",
                                   name, i + 1, rows[i].cells.size(), columns().size()));
    }
  }
  rows.erase(rows.begin());
  return rows;
}

}  // namespace aesbench
