#include <csv.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "results/writer.hpp"
#include "system/files.hpp"

namespace aesbench {
namespace {

std::string escaped(std::string text) {
  // A spreadsheet would run these as formulas. Readers take the apostrophe off again.
  if (text.find_first_of("=+-@'") == 0) text.insert(0, 1, '\'');
  // Outside quotes, a reader drops blanks at either end.
  const bool has_outer_blank = text.starts_with(' ') || text.ends_with(' ');
  if (!has_outer_blank && text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), ' ');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

std::string line(std::vector<std::string> cells) {
  std::transform(cells.begin(), cells.end(), cells.begin(), escaped);
  return fmt::format("{}\n", fmt::join(cells, ","));
}

class CsvWriter final : public Writer {
  std::string opening() const override { return line(ResultRow::column_names()); }
  std::string add(const ResultRow& row, const Case*) override { return line(row.cells); }
  std::string closing() const override { return ""; }
};

using Cells = std::vector<std::string>;

// Cuts text into lines of cells as it arrives.
class LineReader {
 public:
  LineReader() { csv_init(&parser_, 0); }
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;
  ~LineReader() { csv_free(&parser_); }

  // The lines that this piece completes. An empty piece ends the text.
  std::vector<Cells> take(std::string_view piece) {
    if (piece.empty()) csv_fini(&parser_, on_cell, on_line_end, this);
    csv_parse(&parser_, piece.data(), piece.size(), on_cell, on_line_end, this);
    return std::exchange(finished_, {});
  }

 private:
  static void on_cell(void* data, std::size_t bytes, void* reader) {
    std::string_view cell(static_cast<const char*>(data), bytes);
    if (cell.starts_with('\'')) cell.remove_prefix(1);
    static_cast<LineReader*>(reader)->line_.emplace_back(cell);
  }
  static void on_line_end(int, void* reader) {
    auto& self = *static_cast<LineReader*>(reader);
    self.finished_.push_back(std::exchange(self.line_, {}));
  }

  csv_parser parser_{};
  Cells line_;
  std::vector<Cells> finished_;
};

// Columns only ever come at the end, so every release's header is the start of ours.
void check_header(const Cells& header) {
  const Cells ours = ResultRow::column_names();
  const std::size_t known =
      std::mismatch(header.begin(), header.end(), ours.begin(), ours.end()).first - header.begin();
  const bool whole = known == ours.size() || columns()[known].in_older_row != nullptr;
  if (known < header.size() || !whole) {
    throw InputError("no release of aesbench up to this one writes these columns");
  }
}

ResultRow row_from(const Cells& header, Cells& cells) {
  if (cells.size() != header.size()) {
    throw InputError(fmt::format("the row has {} cells, not {}", cells.size(), header.size()));
  }
  return stored_row([&](std::string_view name) -> std::optional<std::string> {
    const auto found = std::find(header.begin(), header.end(), name);
    if (found == header.end()) return std::nullopt;
    return std::move(cells[found - header.begin()]);
  });
}

}  // namespace

std::unique_ptr<Writer> csv_writer() { return std::make_unique<CsvWriter>(); }

void read_csv(InputFile& file, const VisitRow& visit) {
  LineReader reader;
  Cells header;
  std::size_t number = 0;
  const auto read_line = [&](Cells& cells) -> std::optional<ResultRow> {
    try {
      if (++number > 1) return row_from(header, cells);
      check_header(header = cells);
      return std::nullopt;
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("{}:{}: {}; resume from an unedited file, or name a new --output",
                      file.name(), number, error.what()));
    }
  };
  std::array<char, 65536> buffer{};
  for (bool more = true; more;) {
    std::string_view piece(buffer.data(),
                           std::fread(buffer.data(), 1, buffer.size(), file.stream()));
    if (std::ferror(file.stream()) != 0) throw_file_error("read", file.name());
    more = !piece.empty();
    if (number == 0 && piece.starts_with(byte_order_mark))
      piece.remove_prefix(byte_order_mark.size());
    for (Cells& cells : reader.take(piece)) {
      if (std::optional<ResultRow> row = read_line(cells)) visit(std::move(*row));
    }
  }
}

}  // namespace aesbench
