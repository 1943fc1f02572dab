// Sizes or workloads down and series across, for a terminal or as Markdown.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "results/figures.hpp"
#include "results/table_text.hpp"

namespace aesbench {
namespace {

constexpr std::size_t size_width = 9;

// Keys, bursts, threads or depths.
bool varies_how_work_is_given(const Plan& plan) {
  const auto other_load = [&](const Load& load) {
    return load.keys != plan.loads[0].keys || load.burst != plan.loads[0].burst;
  };
  const auto other_series = [&](const Series& series) {
    return series.threads != plan.series[0].threads || series.depth != plan.series[0].depth;
  };
  return std::any_of(plan.loads.begin(), plan.loads.end(), other_load) ||
         std::any_of(plan.series.begin(), plan.series.end(), other_series);
}

// Each cell goes out as it comes, so that closing() stays short however wide the table is.
class WideTable final : public Writer {
 public:
  WideTable(const Plan& plan, Unit unit, bool markdown)
      : plan_(plan),
        unit_(unit),
        text_(markdown, /*wraps=*/varies_how_work_is_given(plan)),
        notes_(unit),
        labels_(series_labels(plan.series)) {
    std::size_t label_width = size_width;
    bool any_workload = false;
    for (const Load& load : plan.loads) {
      if (load.is_plain()) continue;
      any_workload = true;
      label_width = std::max({label_width, load.label().size(), std::strlen(latency_heading)});
    }
    text_.add_column(any_workload ? "workload" : "size", label_width);
    const std::size_t figure_width = any_workload ? latency_width : rate_width;
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      const ProbedTarget& probed = *plan.series[i].probed;
      first_cell_.push_back(probed.verdict.status == Status::ok ? text_.columns() : 0);
      if (first_cell_.back() == 0) continue;
      text_.add_column(labels_[i], figure_width);
      if (has_kernel_column(plan, probed, unit)) text_.add_column("(kernel)", figure_width);
    }
  }

  bool fits_the_page() const { return text_.width() <= page_width; }

  std::string opening() const override {
    std::size_t width = 0;
    for (const std::string& label : labels_) {
      width = std::max(width, text_.is_markdown() ? 0 : label.size());
    }
    std::string text;
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      const Series& series = plan_.series[i];
      text += text_.item(fmt::format("{:{}}  {}", labels_[i], width,
                                     describe_series(series, series.probed->device.name)));
    }
    return text + describe_files(plan_, text_);
  }

  std::string add(const ResultRow& row, const Case* what) override {
    if (what == nullptr) return "";
    const std::size_t series = what->series - plan_.series.data();
    const std::size_t at = first_cell_[series];
    if (at == 0) return "";
    std::string text = next_cell_ == 0 ? begin_line(*what) : "";
    text += text_.cell(next_cell_++, main_figure(row, unit_));
    if (has_kernel_column(plan_, *what->series->probed, unit_)) {
      text += text_.cell(next_cell_++, kernel_figure(row, unit_));
    }
    if (!what->load->is_plain()) latencies_[at] = latency_figure(row);
    if (shows_bottleneck_) bottlenecks_[at] = row["bound_by"];
    notes_.take(row, *what, labels_[series]);
    return next_cell_ == text_.columns() ? text + finish_line() : text;
  }

  std::string closing() const override {
    return (next_cell_ > 0 ? text_.line_end() : "") + notes_.text(text_);
  }

 private:
  std::string begin_line(const Case& what) {
    next_cell_ = 1;
    latencies_.assign(text_.columns(), "");
    bottlenecks_.assign(text_.columns(), "");
    return text_.heading_if_new(work_title(what)) + text_.cell(0, what.load->label());
  }

  std::string finish_line() {
    next_cell_ = 0;
    return text_.line_end() + extra_line(latency_heading, latencies_) +
           extra_line(bottleneck_heading, bottlenecks_);
  }

  std::string extra_line(const char* heading, std::vector<std::string> cells) const {
    if (std::ranges::all_of(cells, &std::string::empty)) return "";
    cells[0] = heading;
    return text_.line(cells);
  }

  const Plan& plan_;
  Unit unit_;
  TableText text_;
  TableNotes notes_;
  std::vector<std::string> labels_;
  std::vector<std::size_t> first_cell_;  // for each series; 0 if it has no column
  std::size_t next_cell_ = 0;            // 0 between lines
  std::vector<std::string> latencies_;
  std::vector<std::string> bottlenecks_;
  bool shows_bottleneck_ = has_bottleneck_column(plan_);
};

}  // namespace

std::unique_ptr<Writer> table_writer(const Plan& plan, Unit unit, bool markdown) {
  const bool fills_every_cell = std::ranges::all_of(
      plan.targets, [](const ProbedTarget& probed) { return probed.only_for.empty(); });
  if (fills_every_cell && varied_settings(plan.series).empty()) {
    auto wide = std::make_unique<WideTable>(plan, unit, markdown);
    if (wide->fits_the_page() || !varies_how_work_is_given(plan)) return wide;
  }
  return long_table_writer(plan, unit, markdown);
}

}  // namespace aesbench
