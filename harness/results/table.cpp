// Sizes down and series across, for a terminal or as Markdown.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "api/sizes.hpp"
#include "results/writer.hpp"

namespace aesbench {
namespace {

constexpr std::size_t rate_width = 12;
constexpr std::size_t max_notes = 40;

std::string format_rate(std::optional<double> bytes_per_second) {
  if (!bytes_per_second) return "";
  const bool giga = *bytes_per_second >= 999.95e6;
  const double value = *bytes_per_second / (giga ? 1e9 : 1e6);
  const int decimals = value >= 99.995 ? 1 : value >= 1 ? 2 : 4;
  return fmt::format("{:.{}f} {}", value, decimals, giga ? "GB/s" : "MB/s");
}

// The kernel's name, and whatever else tells the series from the others.
std::vector<std::string> series_labels(const std::vector<Series>& all) {
  std::map<std::string, std::set<std::string>> values;
  const auto key = [](const std::string& pair) { return pair.substr(0, pair.find('=')); };
  for (const Series& series : all) {
    for (const std::string& pair : series.setting_pairs()) values[key(pair)].insert(pair);
  }
  std::vector<std::string> labels;
  for (const Series& series : all) {
    std::string& label = labels.emplace_back(series.probed->name());
    for (const std::string& pair : series.setting_pairs()) {
      if (values[key(pair)].size() > 1) label += " " + pair.substr(pair.find('.') + 1);
    }
    if (series.threads > 1) label += fmt::format(" x{}", series.threads);
  }
  return labels;
}

class TableWriter final : public Writer {
 public:
  TableWriter(const Plan& plan, bool markdown)
      : plan_(plan), markdown_(markdown), labels_(series_labels(plan.series)), headings_{"size"} {
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      const ProbedTarget& probed = *plan.series[i].probed;
      first_cell_.push_back(probed.verdict.status == Status::ok ? headings_.size() : 0);
      if (first_cell_.back() == 0) continue;
      headings_.push_back(labels_[i]);
      if (has_kernel_column(probed)) headings_.emplace_back("(kernel)");
    }
  }

  std::string opening() const override {
    std::size_t width = 0;
    for (const std::string& label : labels_) width = std::max(width, markdown_ ? 0 : label.size());
    std::string text;
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      text += item(fmt::format("{:{}}  {}", labels_[i], width, describe(plan_.series[i])));
    }
    return text;
  }

  std::string add(const Row& row, const Case* what) override {
    if (what == nullptr) return "";
    const std::size_t series = what->series - plan_.series.data();
    const std::size_t at = first_cell_[series];
    if (at == 0) return "";
    std::string text = line_ && !line_->same_line(*what) ? finish_line() : "";
    if (!line_) text += begin_line(*what);

    const bool scaled = row["timing"] == to_string(Timing::extrapolated);
    const auto rate = [&](const char* column) {
      return (scaled && row.number(column) ? "~" : "") + format_rate(row.number(column));
    };
    cells_[at] = row["status"] == "ok" ? rate("bytes_per_second") : row["status"];
    if (has_kernel_column(*what->series->probed)) cells_[at + 1] = rate("kernel_bytes_per_second");
    if (scaled) {
      note("~ extrapolated from the model's steady state; --exact simulates every cycle");
    } else if (!row["note"].empty() && row["note"] != what->series->probed->device.note) {
      const bool names_itself = row["note"].starts_with(labels_[series] + " ");
      note(names_itself ? row["note"] : labels_[series] + ": " + row["note"]);
    }
    return at + (has_kernel_column(*what->series->probed) ? 2 : 1) == cells_.size()
               ? text + finish_line()
               : text;
  }

  std::string closing() const override {
    std::string text = line_ ? join(cells_) : "";
    if (!notes_.empty()) text += "\n";
    for (const std::string& note : notes_) text += item(note);
    return text;
  }

 private:
  static bool has_kernel_column(const ProbedTarget& probed) {
    return !probed.target.backend->info().on_cpu;
  }

  static std::string describe(const Series& series) {
    const ProbedTarget& probed = *series.probed;
    if (probed.verdict.status != Status::ok) {
      return to_string(probed.verdict.status) + ": " + probed.verdict.note;
    }
    std::string text = to_string(probed.device.timing) + ": " + probed.device.name;
    for (const std::string& pair : series.setting_pairs()) text += ", " + pair;
    return probed.device.note.empty() ? text : text + " (" + probed.device.note + ")";
  }

  std::string begin_line(const Case& what) {
    line_ = what;
    cells_.assign(headings_.size(), "");
    cells_[0] = format_size(what.bytes);
    const std::string title = to_string(what.cipher) + " " + to_string(what.direction);
    if (std::exchange(title_, title) == title) return "";
    if (!markdown_) return "\n" + title + "\n" + join(headings_);
    return "\n### " + title + "\n\n" + join(headings_) +
           join(std::vector<std::string>(headings_.size(), "---:"));
  }

  std::string finish_line() {
    line_.reset();
    return join(cells_);
  }

  void note(const std::string& text) {
    if (notes_.size() > max_notes ||
        std::find(notes_.begin(), notes_.end(), text) != notes_.end()) {
      return;
    }
    notes_.push_back(notes_.size() < max_notes ? text
                                               : "More notes are in the CSV and JSON forms.");
  }

  std::string literal(const std::string& text) const {
    std::string result;
    for (const unsigned char letter : text) {
      constexpr std::string_view marks = "\\`*_[]<>|&~$!#";
      if (markdown_ && marks.find(letter) != std::string_view::npos) result += '\\';
      result += letter < ' ' ? ' ' : letter;
    }
    return result;
  }

  std::string item(const std::string& text) const {
    return (markdown_ ? "- " : "") + literal(text) + "\n";
  }

  std::string join(const std::vector<std::string>& cells) const {
    std::string text;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::size_t width = std::max(headings_[i].size(), i == 0 ? 9 : rate_width);
      text += fmt::format("{}{:>{}}",
                          markdown_ ? "| "
                          : i == 0  ? ""
                                    : "  ",
                          literal(cells[i]), width);
      if (markdown_) text += ' ';
    }
    return text + (markdown_ ? "|\n" : "\n");
  }

  const Plan& plan_;
  bool markdown_;
  std::vector<std::string> labels_;
  std::vector<std::string> headings_;
  std::vector<std::size_t> first_cell_;  // for each series; 0 if it has no column
  std::string title_;
  std::optional<Case> line_;
  std::vector<std::string> cells_;
  std::vector<std::string> notes_;
};

}  // namespace

std::unique_ptr<Writer> table_writer(const Plan& plan, bool markdown) {
  return std::make_unique<TableWriter>(plan, markdown);
}

}  // namespace aesbench
