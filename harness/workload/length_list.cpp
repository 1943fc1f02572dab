// One column is a list of lengths. More columns need a header, since nothing else tells a length
// from a count, a time or a row's number.
#include "workload/length_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "aesbench/error.hpp"
#include "api/sizes.hpp"
#include "api/text.hpp"
#include "workload/lines.hpp"
#include "workload/list_header.hpp"
#include "workload/spreadsheet_number.hpp"

namespace aesbench {
namespace {

constexpr const char* asks_for_a_header =
    "several columns need a header, such as `length,count`; if this is one length, write it "
    "without commas or spaces";

// A spreadsheet's errors, such as #N/A and #REF!, are no comments.
bool is_comment(std::string_view text) {
  if (!text.starts_with('#')) return false;
  const std::string_view word = text.substr(1, text.find_first_of(" \t,;\"") - 1);
  return word.empty() || word[0] < 'A' || word[0] > 'Z' || word.find_first_of("/!?") == word.npos;
}

std::string_view without_comment(std::string_view line) {
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    quoted ^= line[at] == '"';
    const bool begins_a_word = at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t';
    if (!quoted && begins_a_word && is_comment(line.substr(at))) return line.substr(0, at);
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

std::uint64_t parse_count(const std::string& cell, char separator) {
  if (cell.empty()) throw InputError("the count is missing");
  const std::string digits = plain_number(cell, separator);
  if (digits.empty() || digits.find_first_not_of("0123456789") != digits.npos) {
    throw InputError(fmt::format("the count '{:.40}' is not a whole number", cell));
  }
  return parse_size(digits);
}

class ListReader {
 public:
  explicit ListReader(std::string_view text) : rest_(text) {}

  std::size_t line_number() const { return number_; }

  LengthList read() {
    find_header();
    list_.has_counts = header_ && header_->count;
    if (header_ && !list_.has_counts) {
      list_.ignored_columns = header_->headings;
      list_.ignored_columns[header_->length].clear();
      std::erase(list_.ignored_columns, "");
    }
    const bool in_columns = header_ && header_->headings.size() > 1;
    while (!rest_.empty()) {
      const std::string_view line = without_comment(next_line());
      // Files joined end to end repeat their header.
      if (says_nothing(line) || line == header_line_) continue;
      in_columns ? read_columns(line, *header_) : read_sole_length(line);
    }
    if (list_.lines.empty()) {
      throw InputError(list_.has_counts ? "no length has a count above zero"
                                        : fmt::format("there is no length; {}", asks_for_a_header));
    }
    return std::move(list_);
  }

 private:
  std::string_view next_line() {
    ++number_;
    return take_line(rest_);
  }

  // So a title may begin with a figure, such as a year.
  bool header_comes_next() const {
    const std::string_view next =
        rest_.substr(std::min(rest_.size(), rest_.find_first_not_of("\r\n,; \t")));
    return read_list_header(next.substr(0, next.find_first_of("\r\n"))).has_value();
  }

  // Moves past the titles and the header: the last line above the figures that names a length.
  void find_header() {
    std::string_view first_row = rest_;
    std::size_t lines_above = 0;
    std::string_view other_unit;
    while (!rest_.empty()) {
      const std::string_view whole_line = next_line();
      const std::string_view line = without_comment(whole_line);
      const bool has_words = line.find_first_not_of("0123456789.,;|-\t\" ") != line.npos;
      if (starts_with_a_figure(line) && (header_ || !has_words || !header_comes_next())) break;
      if (line.starts_with("Topic / Item")) {
        throw InputError(
            "these are tshark's or Wireshark's statistics, which hold only ranges of lengths; give "
            "the capture itself, or the output of `tshark -T fields -e ip.len`");
      }
      // In a header, "# packets" is no comment.
      std::optional<ListHeader> header = line.empty() ? std::nullopt : read_list_header(whole_line);
      if (!header || !header->count) header = read_list_header(line);
      // Under a header, other words are rows with a label, or damaged ones.
      if (header_ && (!header || line == header_line_)) continue;
      if (!header && hints_at_another_unit(whole_line)) other_unit = trim(whole_line);
      if (!says_nothing(line)) header_line_ = line;
      header_ = std::move(header);
      first_row = rest_;
      lines_above = number_;
    }
    rest_ = first_row;
    number_ = lines_above;
    if (header_ && !header_->doubt.empty()) throw InputError(header_->doubt);
    if (!other_unit.empty() && (!header_ || header_->unit.empty())) {
      throw InputError(
          fmt::format("'{:.40}' suggests that the figures are not bytes; name the column `length "
                      "(B)` or `length (KiB)`",
                      other_unit));
    }
  }

  // A spreadsheet may add empty cells around it.
  void read_sole_length(std::string_view line) {
    const std::size_t mark = line.find_first_of("\t;|");
    const char separator = mark == line.npos ? ',' : line[mark];
    const Cells cells = cells_of(line, separator);
    const std::size_t columns = columns_in_use(cells);
    if (sole_columns_ == 0) sole_columns_ = columns;
    const bool is_sole = cells.size() - std::ranges::count(cells, "") == 1;
    const Cells words = is_sole ? split(cells[columns - 1], " ") : Cells();
    if (!is_sole || columns != sole_columns_ ||
        (words.size() > 1 && starts_with_a_figure(words[1]))) {
      throw InputError(fmt::format("cannot read '{:.40}': {}", trim(line), asks_for_a_header));
    }
    add(parse_length(cells[columns - 1], separator), 1);
  }

  void read_columns(std::string_view line, const ListHeader& header) {
    Cells cells = cells_of(line, header.separator);
    const std::size_t headed = columns_in_use(header.headings);
    const bool lines_up =
        header.separator == ' ' ? cells.size() == headed : columns_in_use(cells) <= headed;
    if (!lines_up) {
      throw InputError(fmt::format("'{:.40}' has {} cells, and the header has {}", trim(line),
                                   columns_in_use(cells), headed));
    }
    if (std::ranges::any_of(cells, labels_a_total)) {
      throw InputError(fmt::format("'{:.40}' sums up other rows; delete it", trim(line)));
    }
    cells.resize(headed);
    const std::uint64_t bytes = parse_length(cells[header.length], header.separator);
    add(bytes, header.count ? parse_count(cells[*header.count], header.separator) : 1);
  }

  std::uint64_t parse_length(const std::string& cell, char separator) const {
    const bool from_tshark = header_ && header_->is_tshark_field;
    if (from_tshark && (cell.empty() || cell == "0")) {
      throw InputError(fmt::format("this frame has no length; give tshark `-Y '{:.40} > 0'`",
                                   header_->headings[header_->length]));
    }
    if (cell.empty()) throw InputError("the length is missing");
    if (!starts_with_a_figure(cell)) {
      throw InputError(fmt::format("expected a length, not '{:.40}'", cell));
    }
    if (from_tshark && cell.find(',') != cell.npos) {
      throw InputError(fmt::format(
          "'{:.40}' has a length for each layer of a tunnel; give tshark `-E occurrence=f`", cell));
    }
    if (!header_ || header_->unit.empty() || header_->unit == "b") {
      return parse_size(plain_number(without_word_bytes(cell), separator));
    }
    if (cell.back() > '9') {
      throw InputError(
          fmt::format("'{:.40}' has a unit, and so has its heading; keep one of them", cell));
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

  std::string_view rest_;
  std::size_t number_ = 0;  // of the last line that was taken from it
  std::optional<ListHeader> header_;
  std::string_view header_line_;
  std::size_t sole_columns_ = 0;
  std::uint64_t messages_ = 0;
  LengthList list_;
};

}  // namespace

LengthList parse_length_list(std::string_view text, const std::string& name) {
  ListReader reader(text);
  try {
    return reader.read();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}:{}: {}", name, reader.line_number(), error.what()));
  }
}

}  // namespace aesbench
