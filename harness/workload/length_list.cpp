#include "workload/length_list.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "aesbench/error.hpp"
#include "api/sizes.hpp"
#include "api/text.hpp"
#include "workload/spreadsheet_number.hpp"

namespace aesbench {
namespace {

using Cells = std::vector<std::string>;

// A spreadsheet's errors, such as #N/A and #REF!, are no comments.
std::string_view without_comment(std::string_view line) {
  const std::size_t mark = line.find('#');
  if (mark == line.npos) return line;
  const std::string_view word =
      line.substr(mark + 1, line.find_first_of(" \t,;\"", mark) - mark - 1);
  const bool is_error =
      !word.empty() && word[0] >= 'A' && word[0] <= 'Z' && word.find_first_of("/!?") != word.npos;
  return is_error ? line : line.substr(0, mark);
}

// Calls visit(number, line) for each line that is neither blank nor a comment.
void for_each_line(std::string_view text,
                   const std::function<void(std::size_t, std::string_view)>& visit) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    std::string_view line = text.substr(0, end);
    text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
    line = without_comment(line);
    if (!trim(line).empty()) visit(number, line);
  }
}

// A title, a header or a word in the wrong place, as against figures, however mistyped.
bool is_prose(std::string_view line) {
  int letters_in_a_row = 0;
  for (const char letter : lower(line)) {
    letters_in_a_row = letter >= 'a' && letter <= 'z' ? letters_in_a_row + 1 : 0;
    if (letters_in_a_row > 3) return true;  // longer than any unit
  }
  const std::size_t first = line.find_first_not_of(" \t\"',;|+-.");
  return first != std::string_view::npos && (line[first] < '0' || line[first] > '9');
}

// The first of these that stands in a line of figures, outside quotes; else a comma. Where every
// row has a label, all lines count.
char find_separator(std::string_view text) {
  std::string in_figures;
  std::string in_prose;
  for_each_line(text, [&](std::size_t, std::string_view line) {
    std::string& seen = is_prose(line) ? in_prose : in_figures;
    bool quoted = false;
    for (const char letter : trim(line)) {
      quoted ^= letter == '"';
      if (!quoted && seen.find(letter) == std::string::npos) seen += letter;
    }
  });
  const std::string& seen = in_figures.empty() ? in_prose : in_figures;
  for (const char separator : {';', '|', '\t'}) {
    if (seen.find(separator) != std::string::npos) return separator;
  }
  return ',';
}

std::size_t count_filled(const Cells& cells) {
  return cells.size() - std::count(cells.begin(), cells.end(), "");
}

std::size_t first_filled(const Cells& cells) {
  const auto is_filled = [](const std::string& cell) { return !cell.empty(); };
  return std::find_if(cells.begin(), cells.end(), is_filled) - cells.begin();
}

// A line that has no separator may have blanks instead.
Cells cells_of(std::string_view line, char separator) {
  const auto on_cell = [](void* data, std::size_t bytes, void* cells) {
    static_cast<Cells*>(cells)->emplace_back(trim({static_cast<const char*>(data), bytes}));
  };
  Cells cells;
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, separator);
  csv_set_space_func(&parser, [](unsigned char letter) { return letter == ' ' ? 1 : 0; });
  csv_parse(&parser, line.data(), line.size(), on_cell, nullptr, &cells);
  csv_fini(&parser, on_cell, nullptr, &cells);
  csv_free(&parser);
  if (cells.size() != 1) return cells;

  // A unit stays with its number, as in "4 KiB 12".
  Cells words;
  for (const std::string& word : split(cells[0], " \t")) {
    const bool is_unit = !words.empty() && is_prose(word) && !is_prose(words.back());
    is_unit ? words.back() += word : words.emplace_back(word);
  }
  return words;
}

std::string without_word_bytes(const std::string& cell) {
  const std::string lowered = lower(cell);
  const bool has_word = lowered.ends_with("bytes") || lowered.ends_with("byte");
  return has_word ? std::string(trim(lowered.substr(0, lowered.rfind("byte")))) : cell;
}

bool mentions(const std::string& heading, std::initializer_list<std::string_view> words) {
  const std::string lowered = lower(heading);
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return lowered.find(word) != lowered.npos; });
}

bool names_length(const std::string& heading) { return mentions(heading, {"len", "size", "byte"}); }

bool names_count(const std::string& heading) {
  return !names_length(heading) &&
         mentions(heading, {"count", "weight", "freq", "packets", "messages", "times", "quantity"});
}

// The column of the one heading that fits.
std::optional<std::size_t> sole_column(const Cells& headings, bool (*fits)(const std::string&)) {
  if (std::count_if(headings.begin(), headings.end(), fits) != 1) return std::nullopt;
  return std::find_if(headings.begin(), headings.end(), fits) - headings.begin();
}

bool is_header(const Cells& cells) {
  return sole_column(cells, names_length) &&
         (cells.size() == 1 || (cells.size() == 2 && sole_column(cells, names_count)));
}

class ListReader {
 public:
  ListReader(std::string_view text, const std::string& name)
      : text_(text), name_(name), separator_(find_separator(text)) {}

  Mix read() {
    for_each_line(text_, [&](std::size_t number, std::string_view line) {
      try {
        read_line(number, line);
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}:{}: {}", name_, number, error.what()));
      }
    });
    if (!doubt_.empty() && !has_columns_) throw InputError(doubt_);
    if (lines_.empty()) {
      throw InputError(fmt::format("{}: {}; each line has a length, and may have a count", name_,
                                   columns_ ? "every count is zero" : "there is no length in it"));
    }
    return std::move(lines_);
  }

 private:
  struct Columns {
    std::size_t length = 0;
    std::size_t count = 1;
    bool by_heading = false;  // then any others are of no concern
  };

  void read_line(std::size_t number, std::string_view line) {
    Cells cells = cells_of(line, separator_);
    if (count_filled(cells) == 0) return;
    if (is_prose(line) && !holds_a_length(cells)) return read_heading(line, std::move(cells));
    if (!columns_) columns_ = choose_columns(cells, line);
    weigh_grouping(number, line, cells);
    read_figures(cells, *columns_);
  }

  // Whether a line with words in it is a row all the same.
  bool holds_a_length(const Cells& cells) const {
    const auto is_length = [&](std::size_t column) {
      if (column >= cells.size()) return false;
      const std::string cell = without_word_bytes(cells[column]);
      return !cell.empty() && cell.find_first_not_of("0123456789") == std::string::npos;
    };
    const auto headed = header_has_separator_ ? sole_column(headings_, names_length) : std::nullopt;
    return is_length(first_filled(cells)) || is_length(headed.value_or(cells.size()));
  }

  void read_heading(std::string_view line, Cells cells) {
    // Under a header, a line of words is a damaged row.
    const bool under_header = is_header(headings_) && !is_header(cells);
    if (!columns_ && !under_header) {
      headings_ = std::move(cells);
      header_has_separator_ = line.find(separator_) != line.npos;
    } else if (cells != headings_) {  // files joined end to end repeat their header
      throw InputError(fmt::format("expected a length, not '{:.40}'", trim(line)));
    }
  }

  // By the last line of words, if that names both columns; otherwise the length comes first.
  Columns choose_columns(const Cells& figures, std::string_view line) {
    const auto length = sole_column(headings_, names_length);
    const auto count = sole_column(headings_, names_count);
    // Words between blanks are a header only if there are two of them, over figures between blanks.
    const bool lines_up =
        header_has_separator_ || (headings_.size() == 2 && line.find(separator_) == line.npos);
    if (length && count && lines_up) {
      has_columns_ = true;
      return {*length, *count, true};
    }
    const std::size_t first = first_filled(figures);
    if (lines_up && length > first && count_filled(figures) > 1) {
      throw InputError(fmt::format(
          "the column '{:.40}' is not the first, and none is headed `count`; delete the "
          "other columns",
          headings_[length.value_or(0)]));
    }
    return {first, first + 1};
  }

  void read_figures(Cells& cells, const Columns& columns) {
    cells.resize(std::max({cells.size(), columns.length + 1, columns.count + 1}));
    const std::string& length_cell = cells[columns.length];
    const std::string& count_cell = cells[columns.count];
    if (length_cell.empty()) throw InputError("the length is missing");
    if (!columns.by_heading && count_filled(cells) > (count_cell.empty() ? 1 : 2)) {
      throw InputError(fmt::format(
          "there are {} figures; a line has a length, and may have a count", count_filled(cells)));
    }
    const std::uint64_t bytes =
        parse_size(plain_number(without_word_bytes(length_cell), separator_));
    const std::uint64_t count = count_cell.empty() ? 1 : parse_count(count_cell);
    if (count == 0) return;
    check_message_bytes(bytes);
    if (count > max_messages - messages_) {
      throw InputError(fmt::format("this is past the limit of {} messages", max_messages));
    }
    messages_ += count;
    lines_.push_back({bytes, count});
  }

  std::uint64_t parse_count(const std::string& cell) const {
    const std::string digits = plain_number(cell, separator_);
    if (digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos) {
      throw InputError(fmt::format("the count '{:.40}' is not a whole number", cell));
    }
    return parse_size(digits);
  }

  // "1,500" may be one grouped number, unless something in the file shows that it has two columns.
  // So may "1 500", but blanks are the usual separator: only an odd pair or a header casts doubt.
  void weigh_grouping(std::size_t number, std::string_view line, const Cells& cells) {
    line = trim(line);
    if (separator_ != ',' || count_filled(cells) < 2 || line.starts_with('"')) return;
    if (!is_grouped(line, ',') && !is_grouped(line, ' ')) {
      has_columns_ = true;
      return;
    }
    const bool one_heading = headings_.size() == 1 && names_length(headings_[0]);
    const bool odd_pair = cells[0].size() == 1 || cells[1].starts_with('0');
    if (!doubt_.empty() || !(is_grouped(line, ',') || one_heading || odd_pair)) return;
    doubt_ = fmt::format(
        "{}:{}: '{}' could be one length, or a length and a count; save the number without "
        "grouping, or head the columns `length` and `count`",
        name_, number, line);
  }

  std::string_view text_;
  const std::string& name_;
  char separator_;
  Cells headings_;
  bool header_has_separator_ = false;
  std::optional<Columns> columns_;  // from the first line of figures on
  bool has_columns_ = false;
  std::string doubt_;
  std::uint64_t messages_ = 0;
  Mix lines_;
};

}  // namespace

Mix parse_length_lines(std::string_view text, const std::string& name) {
  return ListReader(text, name).read();
}

}  // namespace aesbench
