#include "results/table_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace aesbench {
namespace {

constexpr std::size_t max_notes = 40;
constexpr std::string_view column_gap = "  ";

// Without `part`, and without the "; " that joined it to the rest.
std::string without(std::string note, const std::string& part) {
  if (part.empty()) return note;
  if (note == part) return "";
  for (const std::string& joined : {"; " + part, part + "; "}) {
    if (const auto at = note.find(joined); at != note.npos) return note.erase(at, joined.size());
  }
  return note;
}

std::string name_of_pair(const std::string& pair) { return pair.substr(0, pair.find('=')); }

bool is_among(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

}  // namespace

std::string wrapped(std::string_view text, std::size_t width, std::string_view indent) {
  std::string lines;
  for (std::size_t room = width; text.size() > room; room = width - indent.size()) {
    std::size_t end = text.rfind(' ', room);
    if (end == text.npos) end = text.find(' ');
    if (end == text.npos) break;
    lines += fmt::format("{}\n{}", text.substr(0, end), indent);
    text.remove_prefix(end + 1);
  }
  return lines.append(text);
}

void TableText::add_column(const std::string& heading, std::size_t least_width) {
  headings_.push_back(heading);
  widths_.push_back(std::max(heading.size(), least_width));
}

std::size_t TableText::width() const {
  return std::accumulate(widths_.begin(), widths_.end(), (columns() - 1) * column_gap.size());
}

std::string TableText::heading_if_new(const std::string& title) {
  if (std::exchange(title_, title) == title) return "";
  if (!markdown_) return "\n" + item(title) + line(headings_);
  return "\n### " + literal(title) + "\n\n" + line(headings_) +
         line(std::vector<std::string>(columns(), "---:"));
}

std::string TableText::cell(std::size_t column, const std::string& text) const {
  if (markdown_) return fmt::format("| {:>{}} ", literal(text), widths_[column]);
  return fmt::format("{}{:>{}}", column == 0 ? "" : column_gap, literal(text), widths_[column]);
}

std::string TableText::line(const std::vector<std::string>& cells) const {
  std::string text;
  for (std::size_t column = 0; column < cells.size(); ++column) text += cell(column, cells[column]);
  return text + line_end();
}

std::string TableText::item(const std::string& text) const {
  if (markdown_) return "- " + literal(text) + "\n";
  return (wraps_ ? wrapped(literal(text), page_width, "    ") : literal(text)) + "\n";
}

std::string TableText::literal(const std::string& text) const {
  std::string result;
  for (const unsigned char letter : text) {
    constexpr std::string_view marks = "\\`*_[]<>|&~$!#";
    if (markdown_ && marks.find(letter) != std::string_view::npos) result += '\\';
    result += letter < ' ' ? ' ' : letter;
  }
  return result;
}

void TableNotes::take(const ResultRow& row, const Case& what, const std::string& label) {
  std::string own = without(row["note"], what.series->probed->device.note);
  if (const Workload* workload = what.load->workload.get(); workload && !workload->note.empty()) {
    add(workload->name + ": " + workload->note);
    own = without(own, workload->note);
  }
  if (what.load->offer) {
    add(
        fmt::format("The rate is the load that was carried. Latency includes a message's wait in "
                    "the queue, with {} arrivals.",
                    to_string(what.load->offer->pattern)));
  }
  if (unit_ == Unit::cycles && row["cycles_source"] == "estimated") {
    add("* estimated from the time and the clock rate, since no cycles were counted");
  }
  if (row["timing"] == to_string(Timing::extrapolated)) {
    add("~ extrapolated from a simulation of part of the case; --exact simulates every cycle");
  } else if (!own.empty()) {
    add(own.starts_with(label + " ") ? own : label + ": " + own);
  }
}

std::string TableNotes::text(const TableText& table) const {
  std::string text = notes_.empty() ? "" : "\n";
  for (const std::string& note : notes_) text += table.item(note);
  return text;
}

void TableNotes::add(const std::string& note) {
  if (notes_.size() > max_notes || is_among(notes_, note)) return;
  notes_.push_back(notes_.size() < max_notes ? note : "More notes are in the CSV and JSON forms.");
}

std::vector<std::string> varied_settings(const std::vector<Series>& all) {
  std::map<std::string, std::string> first_pair;
  std::vector<std::string> varied;
  for (const Series& series : all) {
    for (const std::string& pair : series.setting_pairs()) {
      const std::string name = name_of_pair(pair);
      const bool differs = first_pair.try_emplace(name, pair).first->second != pair;
      if (differs && !is_among(varied, name)) varied.push_back(name);
    }
  }
  // The last to change is the outermost, which reads best on the left.
  std::reverse(varied.begin(), varied.end());
  return varied;
}

std::vector<std::string> series_labels(const std::vector<Series>& all) {
  const std::vector<std::string> varied = varied_settings(all);
  std::vector<std::string> labels;
  for (const Series& series : all) {
    std::string& label = labels.emplace_back(series.probed->name());
    for (const std::string& pair : series.setting_pairs()) {
      if (is_among(varied, name_of_pair(pair))) label += " " + pair.substr(pair.find('.') + 1);
    }
    if (series.threads > 1) label += fmt::format(" x{}", series.threads);
    if (series.depth > 1) label += fmt::format(" depth={}", series.depth);
  }
  return labels;
}

std::string describe_series(const Series& series, const std::string& device,
                            const std::vector<std::string>& left_out) {
  const ProbedTarget& probed = *series.probed;
  if (probed.verdict.status != Status::ok) {
    return to_string(probed.verdict.status) + ": " + probed.verdict.note;
  }
  std::string text = to_string(probed.device.timing) + (device.empty() ? "" : ": " + device);
  // A library gives its version under its backend's name.
  const auto versions = pairs_of(probed.device.versions);
  if (const auto own = versions.find(probed.target.backend->info().name); own != versions.end()) {
    text += ", version " + own->second;
    if (versions.contains(own->first + "_copy")) text += " (aesbench's own copy)";
  }
  for (const std::string& pair : series.setting_pairs()) {
    if (!is_among(left_out, name_of_pair(pair))) text += ", " + pair;
  }
  return probed.device.note.empty() ? text : text + " (" + probed.device.note + ")";
}

std::string describe_files(const Plan& plan, const TableText& table) {
  std::string text;
  const Workload* last = nullptr;
  for (const Load& load : plan.loads) {
    const Workload* workload = load.workload.get();
    if (workload == nullptr || workload == last || workload->how_read.empty()) continue;
    text += table.item(workload->name + "  " + workload->how_read);
    last = workload;
  }
  return text;
}

bool has_bottleneck_column(const Plan& plan) {
  return !plan.loads[0].offer && std::ranges::any_of(plan.series, [](const Series& series) {
    return series.depth > 1 && series.probed->device.timing == Timing::simulated;
  });
}

bool has_kernel_column(const Plan& plan, const ProbedTarget& probed, Unit unit) {
  if (plan.loads[0].offer) return false;
  // Cycles are the device's alone, so they need no second column. An engine has no clock to read.
  const std::optional<DeviceKind> kind = probed.device.kind;
  return unit != Unit::cycles && kind != DeviceKind::cpu && kind != DeviceKind::engine &&
         !probed.target.backend->capabilities().runs_in_caller;
}

std::string work_title(const Case& what) {
  return to_string(what.cipher) + " " + to_string(what.direction);
}

}  // namespace aesbench
