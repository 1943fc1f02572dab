#include "workload/list_header.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>

#include "api/cipher_hint.hpp"
#include "api/text.hpp"

namespace aesbench {
namespace {

using Names = std::initializer_list<std::string_view>;

bool is_named(std::string_view word, Names names) { return std::ranges::count(names, word) > 0; }

// One of the nouns, alone or after what it is of, as in "packet size" and "frame.len".
bool is_name_for(std::string_view name, Names nouns) {
  for (const std::string_view subject :
       {"", "packet", "pkt", "frame", "message", "msg", "record", "block", "sector", "request",
        "io", "payload", "data", "ip", "tcp", "udp"}) {
    if (name.starts_with(subject) && is_named(name.substr(subject.size()), nouns)) return true;
  }
  return false;
}

bool means_bytes(std::string_view word) { return is_named(word, {"b", "byte", "bytes", "octets"}); }

bool is_other_unit(std::string_view word) {
  return is_named(word, {"kib", "kb", "kbytes", "kilobytes", "mib", "mb", "gib", "gb", "bit",
                         "bits", "kbit", "mbit", "sector", "sectors"});
}

bool is_unit(std::string_view word) {
  return means_bytes(word) || is_other_unit(word) ||
         is_named(word, {"k", "m", "blocks", "pages", "words"});
}

// "Packet size (in KiB)" has the name "packetsize" and the unit "kib".
struct Heading {
  explicit Heading(const std::string& text) {
    Cells words = letters_and_numbers(text);
    if (words.size() > 1 && is_unit(words.back())) {
      unit = words.back();
      words.pop_back();
      if (words.back() == "in") words.pop_back();
    }
    for (const std::string& word : words) name += word;
    // As in "sizeKiB".
    if (unit.empty() && (name.ends_with("kib") || name.ends_with("mib"))) {
      unit = name.substr(name.size() - 3);
      name.resize(name.size() - 3);
    }
    if (text.find('%') != text.npos) name = "percent";
  }

  bool is_length() const { return is_name_for(name, {"length", "len", "size", "bytes", "bs"}); }
  bool is_count() const {
    for (const std::string_view start : {"", "n", "num", "numberof", "of", "total"}) {
      const bool counts_messages =
          name.starts_with(start) &&
          is_named(name.substr(start.size()),
                   {"packets", "pkts", "frames", "messages", "requests", "ops", "ios"});
      if (counts_messages) return true;
    }
    return is_name_for(name,
                       {"count", "counts", "cnt", "weight", "weights", "frequency", "freq"}) ||
           is_named(name, {"occurrences", "quantity", "times"}) || name.starts_with("countof");
  }
  // It could as well number the rows, or add up their bytes.
  bool may_be_count() const { return is_named(name, {"n", "num", "number", "total"}); }
  bool is_share() const {
    return is_named(name, {"percent", "percentage", "pct", "share", "fraction", "probability",
                           "proportion", "ratio"});
  }

  std::string name;
  std::string unit;
};

std::optional<ListHeader> header_of(const Cells& cells, char separator) {
  std::vector<std::size_t> lengths, counts, perhaps_counts, shares;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    // A row's label may be a word such as "size", but no heading is a number.
    if (parse_decimal(cells[column])) return std::nullopt;
    const Heading heading(cells[column]);
    if (heading.is_length()) lengths.push_back(column);
    if (heading.is_count()) counts.push_back(column);
    if (heading.may_be_count()) perhaps_counts.push_back(column);
    if (heading.is_share()) shares.push_back(column);
  }
  if (lengths.empty()) return std::nullopt;

  ListHeader header;
  header.separator = separator;
  header.headings = cells;
  header.length = lengths[0];
  if (!counts.empty()) header.count = counts[0];
  const std::string& written = cells[header.length];
  const Heading length(written);
  header.is_tshark_field = written.find(".len") != written.npos;
  if (means_bytes(length.unit) || length.name == "bytes") header.unit = "b";
  if (is_named(length.unit, {"k", "kib", "m", "mib"})) header.unit = length.unit.substr(0, 1);

  const std::vector<std::size_t>& rivals = lengths.size() > 1 ? lengths : counts;
  if (rivals.size() > 1) {
    header.doubt =
        fmt::format("both '{:.40}' and '{:.40}' could be the {}; rename one of them",
                    cells[rivals[0]], cells[rivals[1]], lengths.size() > 1 ? "length" : "count");
  } else if (header.unit.empty() && !length.unit.empty()) {
    header.doubt = fmt::format(
        "the unit of '{:.40}' is ambiguous; give the lengths in bytes, KiB or MiB", written);
  } else if (counts.empty() && !shares.empty()) {
    header.doubt = fmt::format(
        "'{:.40}' is a share of the total, not a count; give whole numbers under the heading "
        "`count`",
        cells[shares[0]]);
  } else if (counts.empty() && !perhaps_counts.empty()) {
    header.doubt = fmt::format(
        "'{:.40}' could be a count; name the column `count` if it is, and `index` if not",
        cells[perhaps_counts[0]]);
  } else if (length.name == "bytes" && !counts.empty() &&
             is_named(Heading(cells[counts[0]]).name, {"packets", "pkts", "frames"})) {
    header.doubt = fmt::format(
        "'{:.40}' could be the sum over a flow's packets; if it is the length of one packet, name "
        "the column `length`",
        written);
  }
  return header;
}

}  // namespace

Cells cells_of(std::string_view line, char separator) {
  if (separator == ' ') return split(line, " \t\"");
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
  return cells;
}

std::optional<ListHeader> read_list_header(std::string_view line) {
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    const Cells cells = cells_of(line, separator);
    // A comma may also be the separator of one column, in which "Packet size" stays whole.
    if (cells.size() < 2 && separator != ',') continue;
    std::optional<ListHeader> header = header_of(cells, separator);
    // Words between blanks are more often a title, so they must be just the two.
    const bool is_title = separator == ' ' && header && (cells.size() > 2 || !header->count);
    if (header && !is_title) return header;
    if (cells.size() > 1 && separator == ',') break;
  }
  return std::nullopt;
}

bool hints_at_another_unit(std::string_view line) {
  const Cells words = letters_and_numbers(line);
  for (std::size_t i = 0; i < words.size(); ++i) {
    // As in "the 100 Mb link", which says nothing of the figures.
    const bool follows_a_number = i > 0 && words[i - 1][0] <= '9';
    if (is_other_unit(words[i]) && !follows_a_number) return true;
  }
  return words.size() == 1 && Heading(words[0]).is_count();
}

}  // namespace aesbench
