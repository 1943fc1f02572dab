// One column is a list of lengths. More columns need a header, since nothing else tells a length
// from a count, a time or a row's number.
#include "workload/length_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "aesbench/error.hpp"
#include "api/sizes.hpp"
#include "api/text.hpp"
#include "workload/list_header.hpp"
#include "workload/spreadsheet_number.hpp"

namespace aesbench {
namespace {

constexpr const char* asks_for_a_header =
    "several columns need a header, such as `length,count`, and a single length has no comma or "
    "blank in it";

// A spreadsheet's errors, such as #N/A and #REF!, are no comments.
bool is_comment(std::string_view text) {
  if (!text.starts_with('#')) return false;
  const std::string_view word = text.substr(1, text.find_first_of(" \t,;\"") - 1);
  return word.empty() || word[0] < 'A' || word[0] > 'Z' || word.find_first_of("/!?") == word.npos;
}

std::string_view without_closing_comment(std::string_view line) {
  bool quoted = false;
  for (std::size_t at = 0; at + 1 < line.size(); ++at) {
    quoted ^= line[at] == '"';
    const bool blank = line[at] == ' ' || line[at] == '\t';
    if (!quoted && blank && is_comment(line.substr(at + 1))) return line.substr(0, at);
  }
  return line;
}

// Empty cells, a rule under a header, or Markdown's fence.
bool says_nothing(std::string_view line) {
  if (line.starts_with("```")) return true;
  const bool is_rule = line.find("--") != line.npos || line.find("==") != line.npos;
  return line.find_first_not_of(is_rule ? " \t|+:-=" : " \t,;|\"") == line.npos;
}

bool starts_with_a_figure(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\"',;|+-.");
  return first != text.npos && text[first] >= '0' && text[first] <= '9';
}

std::string without_word_bytes(const std::string& cell) {
  const std::string lowered = lower(cell);
  const bool has_word = lowered.ends_with("bytes") || lowered.ends_with("byte");
  return has_word ? std::string(trim(lowered.substr(0, lowered.rfind("byte")))) : cell;
}

// Longer than any unit.
bool has_a_word(std::string_view line) {
  int letters_in_a_row = 0;
  for (const char letter : lower(without_word_bytes(std::string(line)))) {
    letters_in_a_row = letter >= 'a' && letter <= 'z' ? letters_in_a_row + 1 : 0;
    if (letters_in_a_row > 3) return true;
  }
  return false;
}

// Without the empty cells at the end.
std::size_t columns_in_use(const Cells& cells) {
  std::size_t columns = cells.size();
  while (columns > 0 && cells[columns - 1].empty()) --columns;
  return columns;
}

bool labels_a_total(const std::string& cell) {
  constexpr std::array labels = {"total",    "total:", "totals", "grand total",
                                 "subtotal", "sum",    "mean",   "average"};
  return std::ranges::count(labels, lower(cell)) > 0;
}

std::string not_a_length(std::string_view text) {
  return fmt::format("expected a length, not '{:.40}'", trim(text));
}

std::uint64_t parse_count(const std::string& cell, char separator) {
  if (cell.empty()) throw InputError("the count is missing");
  const std::string digits = plain_number(cell, separator);
  if (digits.empty() || digits.find_first_not_of("0123456789") != digits.npos) {
    throw InputError(fmt::format("the count '{:.40}' is not a whole number", cell));
  }
  return parse_size(digits);
}

// The one filled cell of a line, and its column. A spreadsheet may add empty cells around it.
struct SoleCell {
  std::string text;
  std::size_t column = 0;
  char separator = ',';
};

std::optional<SoleCell> sole_cell(std::string_view line) {
  const std::size_t mark = line.find_first_of("\t;|");
  const char separator = mark == line.npos ? ',' : line[mark];
  const Cells cells = cells_of(line, separator);
  if (cells.size() - std::ranges::count(cells, "") != 1) return std::nullopt;
  const std::size_t column = columns_in_use(cells) - 1;
  const Cells words = split(cells[column], " ");
  if (words.size() > 1 && starts_with_a_figure(words[1])) return std::nullopt;
  return SoleCell{cells[column], column, separator};
}

class ListReader {
 public:
  explicit ListReader(const std::string& name) : name_(name) {}

  LengthList read(std::string_view text) {
    for (number_ = 1; !text.empty(); ++number_) {
      const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
      try {
        read_line(text.substr(0, end));
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}:{}: {}", name_, number_, error.what()));
      }
      text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
    }
    if (in_rows_ && list_.lines.empty()) throw InputError(name_ + ": every count is zero");
    if (!in_rows_) {
      throw InputError(fmt::format("{}: there is no length in it; {}", name_, asks_for_a_header));
    }
    return std::move(list_);
  }

 private:
  void read_line(std::string_view line) {
    if (is_comment(trim(line))) {
      // Plotting programs put their header in one.
      if (!in_rows_ && !header_) read_title(line.substr(line.find('#') + 1));
      return;
    }
    line = without_closing_comment(line);
    if (says_nothing(line)) return;
    if (!in_rows_ && !is_first_row(line)) return read_above_rows(line);
    if (!in_rows_) begin_rows(line);
    // Files joined end to end repeat their header.
    if (line == last_words_) return;
    header_ && header_->headings.size() > 1 ? read_columns(line, *header_) : read_sole_length(line);
  }

  bool is_first_row(std::string_view line) const {
    if (starts_with_a_figure(line) && !has_a_word(line)) return true;
    if (!header_ || read_list_header(line)) return false;
    const Cells cells = cells_of(line, header_->separator);
    return header_->length < cells.size() && starts_with_a_figure(cells[header_->length]) &&
           (header_->separator != ' ' || cells.size() == header_->headings.size());
  }

  void read_above_rows(std::string_view line) {
    if (trim(line).starts_with("Topic / Item")) {
      throw InputError(
          "these are tshark's or Wireshark's statistics, which hold only ranges of lengths; give "
          "the capture itself, or the output of `tshark -T fields -e ip.len`");
    }
    last_words_ = line;
    const bool under_header = header_ && (header_->separator != ' ' || header_->count);
    if (read_title(line) || damaged_row_) return;
    if (under_header || starts_with_a_figure(line)) {
      damaged_row_ = {number_,
                      header_ ? not_a_length(line) : not_a_length(line) + "; " + asks_for_a_header};
    }
  }

  // Says whether the line is a header. The last one above the rows counts.
  bool read_title(std::string_view line) {
    const std::optional<ListHeader> header = read_list_header(line);
    if ((!header || header->separator == ' ') && hints_at_another_unit(line)) {
      other_unit_ = {number_, fmt::format("'{:.40}' suggests that the figures are not bytes; head "
                                          "them `length (B)` or `length (KiB)`",
                                          trim(line))};
    }
    if (!header) return false;
    header_ = header;
    header_line_ = number_;
    damaged_row_.reset();
    return true;
  }

  void begin_rows(std::string_view first) {
    // Words between blanks over a single column are a title.
    if (header_ && header_->separator == ' ' && sole_cell(first)) header_.reset();
    if (header_ && !header_->doubt.empty()) refuse({header_line_, header_->doubt});
    if (damaged_row_) refuse(*damaged_row_);
    if (other_unit_ && (!header_ || header_->unit.empty())) refuse(*other_unit_);
    list_.has_counts = header_ && header_->count;
    in_rows_ = true;
  }

  void read_sole_length(std::string_view line) {
    const std::optional<SoleCell> cell = sole_cell(line);
    if (!cell || cell->column != sole_column_.value_or(cell->column)) {
      throw InputError(fmt::format("cannot read '{:.40}': {}", trim(line), asks_for_a_header));
    }
    sole_column_ = cell->column;
    add(parse_length(cell->text, cell->separator), 1);
  }

  void read_columns(std::string_view line, const ListHeader& header) {
    Cells cells = cells_of(line, header.separator);
    const std::size_t headed = columns_in_use(header.headings);
    const bool lines_up =
        header.separator == ' ' ? cells.size() == headed : columns_in_use(cells) <= headed;
    if (!lines_up) {
      throw InputError(fmt::format("'{:.40}' has {} cells, and the header on line {} has {}",
                                   trim(line), columns_in_use(cells), header_line_, headed));
    }
    if (std::ranges::any_of(cells, labels_a_total)) {
      throw InputError(fmt::format("'{:.40}' sums up other rows; delete it", trim(line)));
    }
    cells.resize(headed);
    const std::uint64_t bytes = parse_length(cells[header.length], header.separator);
    add(bytes, header.count ? parse_count(cells[*header.count], header.separator) : 1);
  }

  std::uint64_t parse_length(const std::string& cell, char separator) const {
    if (cell.empty()) throw InputError("the length is missing");
    if (!starts_with_a_figure(cell)) throw InputError(not_a_length(cell));
    if (header_ && header_->is_tshark_field && cell.find(',') != cell.npos) {
      throw InputError(fmt::format(
          "'{:.40}' has a length for each layer of a tunnel; give tshark `-E occurrence=f`", cell));
    }
    if (!header_ || header_->unit.empty() || header_->unit == "b") {
      return parse_size(plain_number(without_word_bytes(cell), separator));
    }
    return parse_size(plain_decimal(cell) + header_->unit);
  }

  void add(std::uint64_t bytes, std::uint64_t count) {
    if (count == 0) return;
    check_message_bytes(bytes);
    if (list_.lines.size() == max_messages) {
      throw InputError(fmt::format("this is past the limit of {} rows", max_messages));
    }
    if (__builtin_add_overflow(messages_, count, &messages_)) {
      throw InputError("the counts add up to more than 64 bits hold");
    }
    list_.lines.push_back({bytes, count});
  }

  // What is wrong with a line above the rows, as far as is known before the first row.
  struct Doubt {
    std::size_t line = 0;
    std::string cause;
  };

  [[noreturn]] void refuse(const Doubt& doubt) {
    number_ = doubt.line;
    throw InputError(doubt.cause);
  }

  const std::string& name_;
  std::size_t number_ = 0;  // of the line
  std::optional<ListHeader> header_;
  std::size_t header_line_ = 0;
  std::string_view last_words_;
  std::optional<Doubt> damaged_row_, other_unit_;
  bool in_rows_ = false;
  std::optional<std::size_t> sole_column_;
  std::uint64_t messages_ = 0;
  LengthList list_;
};

}  // namespace

LengthList parse_length_list(std::string_view text, const std::string& name) {
  return ListReader(name).read(text);
}

}  // namespace aesbench
