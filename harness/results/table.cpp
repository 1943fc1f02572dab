// Sizes or workloads down and series across, for a terminal or as Markdown.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "results/figures.hpp"
#include "results/writer.hpp"

namespace aesbench {
namespace {

constexpr std::size_t size_width = 9;
constexpr std::size_t rate_width = 12;
constexpr std::size_t latency_width = 13;
constexpr std::string_view latency_label = "latency p50/p99";
constexpr std::size_t max_notes = 40;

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

// Without `part`, and without the "; " that joined it to the rest.
std::string without(std::string note, const std::string& part) {
  if (part.empty()) return note;
  if (note == part) return "";
  for (const std::string& joined : {"; " + part, part + "; "}) {
    if (const auto at = note.find(joined); at != note.npos) return note.erase(at, joined.size());
  }
  return note;
}

// Each cell goes out as it comes, so that closing() stays short however wide the table is.
class TableWriter final : public Writer {
 public:
  TableWriter(const Plan& plan, Unit unit, bool markdown)
      : plan_(plan), unit_(unit), markdown_(markdown), labels_(series_labels(plan.series)) {
    std::size_t label_width = size_width;
    bool any_workload = false;
    for (const Load& load : plan.loads) {
      any_workload |= !load.is_plain();
      if (!load.is_plain())
        label_width = std::max({label_width, load.label().size(), latency_label.size()});
    }
    add_column(any_workload ? "workload" : "size", label_width);
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      const ProbedTarget& probed = *plan.series[i].probed;
      first_cell_.push_back(probed.verdict.status == Status::ok ? headings_.size() : 0);
      if (first_cell_.back() == 0) continue;
      add_column(labels_[i], any_workload ? latency_width : rate_width);
      if (has_kernel_column(probed))
        add_column("(kernel)", any_workload ? latency_width : rate_width);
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

  std::string add(const ResultRow& row, const Case* what) override {
    if (what == nullptr) return "";
    const std::size_t series = what->series - plan_.series.data();
    const std::size_t at = first_cell_[series];
    if (at == 0) return "";
    std::string text = next_cell_ == 0 ? begin_line(*what) : "";
    text += cell(next_cell_++, row["status"] == "ok" ? main_figure(row, unit_) : row["status"]);
    if (has_kernel_column(*what->series->probed)) {
      text += cell(next_cell_++, kernel_figure(row, unit_));
    }
    if (!what->load->is_plain()) latencies_[at] = latency_figure(row);
    take_notes(row, *what, labels_[series]);
    return next_cell_ == headings_.size() ? text + finish_line() : text;
  }

  std::string closing() const override {
    std::string text = next_cell_ > 0 ? line_end() : "";
    if (!notes_.empty()) text += "\n";
    for (const std::string& note : notes_) text += item(note);
    return text;
  }

 private:
  // Cycles are the device's alone, so they need no second column.
  bool has_kernel_column(const ProbedTarget& probed) const {
    return unit_ != Unit::cycles && !probed.target.backend->capabilities().runs_in_caller;
  }

  void add_column(const std::string& heading, std::size_t least_width) {
    headings_.push_back(heading);
    widths_.push_back(std::max(heading.size(), least_width));
  }

  static std::string describe(const Series& series) {
    const ProbedTarget& probed = *series.probed;
    if (probed.verdict.status != Status::ok) {
      return to_string(probed.verdict.status) + ": " + probed.verdict.note;
    }
    std::string text = to_string(probed.device.timing) + ": " + probed.device.name;
    // A library gives its version under its backend's name.
    const auto versions = pairs_of(probed.device.versions);
    if (const auto own = versions.find(probed.target.backend->info().name); own != versions.end()) {
      text += ", version " + own->second;
    }
    for (const std::string& pair : series.setting_pairs()) text += ", " + pair;
    return probed.device.note.empty() ? text : text + " (" + probed.device.note + ")";
  }

  std::string begin_line(const Case& what) {
    next_cell_ = 1;
    latencies_.assign(headings_.size(), "");
    return title_if_new(what) + cell(0, what.load->label());
  }

  std::string title_if_new(const Case& what) {
    const std::string title = to_string(what.cipher) + " " + to_string(what.direction);
    if (std::exchange(title_, title) == title) return "";
    if (!markdown_) return "\n" + title + "\n" + join(headings_);
    return "\n### " + title + "\n\n" + join(headings_) +
           join(std::vector<std::string>(headings_.size(), "---:"));
  }

  std::string finish_line() {
    next_cell_ = 0;
    const auto is_empty = [](const std::string& text) { return text.empty(); };
    if (std::all_of(latencies_.begin(), latencies_.end(), is_empty)) return line_end();
    latencies_[0] = latency_label;
    return line_end() + join(latencies_);
  }

  void take_notes(const ResultRow& row, const Case& what, const std::string& label) {
    std::string own = without(row["note"], what.series->probed->device.note);
    if (const Workload* workload = what.load->workload.get(); workload && !workload->note.empty()) {
      note(workload->name + ": " + workload->note);
      own = without(own, workload->note);
    }
    if (unit_ == Unit::cycles && row["cycles_source"] == "estimated") {
      note("* estimated from the time, and a clock rate measured beside the case");
    }
    if (row["timing"] == to_string(Timing::extrapolated)) {
      note("~ extrapolated from the model's steady state; --exact simulates every cycle");
    } else if (!own.empty()) {
      note(own.starts_with(label + " ") ? own : label + ": " + own);
    }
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

  std::string cell(std::size_t column, const std::string& text) const {
    if (markdown_) return fmt::format("| {:>{}} ", literal(text), widths_[column]);
    return fmt::format("{}{:>{}}", column == 0 ? "" : "  ", literal(text), widths_[column]);
  }

  const char* line_end() const { return markdown_ ? "|\n" : "\n"; }

  std::string join(const std::vector<std::string>& cells) const {
    std::string text;
    for (std::size_t column = 0; column < cells.size(); ++column)
      text += cell(column, cells[column]);
    return text + line_end();
  }

  const Plan& plan_;
  Unit unit_;
  bool markdown_;
  std::vector<std::string> labels_;
  std::vector<std::string> headings_;
  std::vector<std::size_t> widths_;
  std::vector<std::size_t> first_cell_;  // for each series; 0 if it has no column
  std::string title_;
  std::size_t next_cell_ = 0;  // 0 between lines
  std::vector<std::string> latencies_;
  std::vector<std::string> notes_;
};

}  // namespace

std::unique_ptr<Writer> table_writer(const Plan& plan, Unit unit, bool markdown) {
  return std::make_unique<TableWriter>(plan, unit, markdown);
}

}  // namespace aesbench
