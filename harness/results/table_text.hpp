// What the two shapes of a sweep's table share: columns of text, the legend's words, and notes.
#pragma once

#include <string>
#include <vector>

#include "results/writer.hpp"

namespace aesbench {

inline constexpr std::size_t page_width = 100;
inline constexpr std::size_t rate_width = 12;
inline constexpr std::size_t latency_width = 13;
inline constexpr const char* latency_heading = "latency p50/p99";
inline constexpr const char* bottleneck_heading = "bound by";

// Broken at spaces to fit that width, with later lines indented.
std::string wrapped(std::string_view text, std::size_t width, std::string_view indent);

// Right-aligned columns, for a terminal or as Markdown. Users' text stays text.
class TableText {
 public:
  // `wraps` breaks the legend and the notes to fit the page.
  TableText(bool markdown, bool wraps) : markdown_(markdown), wraps_(wraps) {}

  void add_column(const std::string& heading, std::size_t least_width);
  std::size_t columns() const { return headings_.size(); }
  std::size_t width() const;  // on a terminal
  bool is_markdown() const { return markdown_; }

  // The title and the headings, unless they stand above already.
  std::string heading_if_new(const std::string& title);

  std::string cell(std::size_t column, const std::string& text) const;
  const char* line_end() const { return markdown_ ? "|\n" : "\n"; }
  std::string line(const std::vector<std::string>& cells) const;

  // A line of the legend, or a note.
  std::string item(const std::string& text) const;

  // With whatever would be markup escaped.
  std::string literal(const std::string& text) const;

 private:
  bool markdown_;
  bool wraps_;
  std::vector<std::string> headings_;
  std::vector<std::size_t> widths_;
  std::string title_;
};

// What stands under a table: each note once, up to a limit.
class TableNotes {
 public:
  explicit TableNotes(Unit unit) : unit_(unit) {}

  void take(const ResultRow& row, const Case& what, const std::string& label);
  std::string text(const TableText& table) const;

 private:
  void add(const std::string& note);

  Unit unit_;
  std::vector<std::string> notes_;
};

// The full names of the settings that differ between series.
std::vector<std::string> varied_settings(const std::vector<Series>& all);

// For each series: the kernel's name, and whatever else tells it from the others.
std::vector<std::string> series_labels(const std::vector<Series>& all);

// Its timing, device, version and those of its settings that are not among `left_out`.
std::string describe_series(const Series& series, const std::string& device,
                            const std::vector<std::string>& left_out = {});

// For the legend: how each workload that is a file was read.
std::string describe_files(const Plan& plan, const TableText& table);

bool has_kernel_column(const Plan& plan, const ProbedTarget& probed, Unit unit);
// Where a model overlaps its host, copies and device, the busiest of them sets the rate.
bool has_bottleneck_column(const Plan& plan);

std::string work_title(const Case& what);

}  // namespace aesbench
