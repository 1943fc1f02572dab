// A line for each case, with what the sweep varies down the side: the table of a design space.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "results/figures.hpp"
#include "results/table_text.hpp"

namespace aesbench {
namespace {

// Something that tells cases apart: a value for each load, or for each series.
struct Factor {
  std::string heading;
  std::vector<std::string> values;

  bool varies() const {
    return std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) != values.end();
  }

  std::size_t width() const {
    std::size_t widest = 0;
    for (const std::string& value : values) widest = std::max(widest, value.size());
    return widest;
  }
};

template <typename Item, typename Describe>
Factor factor_of(const std::string& heading, const std::vector<Item>& items, Describe describe) {
  Factor factor{heading, {}};
  for (const Item& item : items) factor.values.push_back(fmt::to_string(describe(item)));
  return factor;
}

std::string load_name(const Load& load) {
  return load.is_plain() ? load.label() : load.workload->name;
}

std::string keys_text(const Load& load) {
  return fmt::format("{}{}", load.keys, load.keyed_by_flow ? " (flows)" : "");
}

std::string offer_text(const Load& load) { return load.offer ? to_string(load.offer->rate) : ""; }

// The length of a pass shows only where nothing else tells two loads apart.
bool only_messages_differ(const Load& one, const Load& other) {
  return load_name(one) == load_name(other) && keys_text(one) == keys_text(other) &&
         one.burst == other.burst && one.messages != other.messages;
}

bool has_workloads(const Plan& plan) {
  return !std::all_of(plan.loads.begin(), plan.loads.end(), std::mem_fn(&Load::is_plain));
}

std::vector<Factor> load_factors(const Plan& plan) {
  const std::vector<Load>& loads = plan.loads;
  if (!has_workloads(plan)) return {factor_of("size", loads, load_name)};
  std::vector<Factor> factors = {factor_of("workload", loads, load_name),
                                 factor_of("keys", loads, keys_text),
                                 factor_of("burst", loads, std::mem_fn(&Load::burst))};
  if (std::adjacent_find(loads.begin(), loads.end(), only_messages_differ) != loads.end()) {
    factors.push_back(factor_of("messages", loads, std::mem_fn(&Load::messages)));
  }
  if (loads[0].offer) factors.push_back(factor_of("rate", loads, offer_text));
  return factors;
}

std::string value_of_setting(const Series& series, const std::string& name) {
  for (const std::string& pair : series.setting_pairs()) {
    if (pair.starts_with(name + "=")) return pair.substr(name.size() + 1);
  }
  return "-";
}

std::vector<Factor> series_factors(const std::vector<Series>& all) {
  const auto kernel = [](const Series& series) { return series.probed->name(); };
  std::vector<Factor> factors = {factor_of("kernel", all, kernel)};
  const std::vector<std::string> varied = varied_settings(all);
  const auto short_name = [](const std::string& name) { return name.substr(name.find('.') + 1); };
  std::multiset<std::string> taken = {"kernel", "threads", "depth",    "size",
                                      "keys",   "burst",   "messages", "rate"};
  for (const std::string& name : varied) taken.insert(short_name(name));
  for (const std::string& name : varied) {
    const auto value = [&](const Series& series) { return value_of_setting(series, name); };
    factors.push_back(
        factor_of(taken.count(short_name(name)) == 1 ? short_name(name) : name, all, value));
  }
  factors.push_back(factor_of("threads", all, std::mem_fn(&Series::threads)));
  factors.push_back(factor_of("depth", all, std::mem_fn(&Series::depth)));
  std::erase_if(factors, [](const Factor& factor) { return !factor.varies(); });
  return factors;
}

// A model names its device after its settings. This is the part that all the names share.
std::string shared_device_name(const std::vector<const Series*>& members) {
  std::string shared = members[0]->probed->device.name;
  for (const Series* series : members) {
    const std::string& name = series->probed->device.name;
    while (!shared.empty() && name != shared && !name.starts_with(shared + ",")) {
      const std::size_t comma = shared.rfind(',');
      shared.erase(comma == shared.npos ? 0 : comma);
    }
  }
  return shared;
}

class LongTable final : public Writer {
 public:
  LongTable(const Plan& plan, Unit unit, bool markdown)
      : plan_(plan),
        unit_(unit),
        text_(markdown, /*wraps=*/true),
        notes_(unit),
        labels_(series_labels(plan.series)),
        by_series_(series_factors(plan.series)) {
    for (Factor& factor : load_factors(plan)) {
      (factor.varies() ? by_load_ : in_title_).push_back(std::move(factor));
    }
    shows_latency_ = has_workloads(plan);
    for (const Series& series : plan.series) {
      const ProbedTarget& probed = *series.probed;
      shows_kernel_ |= probed.verdict.status == Status::ok && has_kernel_column(plan, probed, unit);
    }
    fit_the_page();
  }

  std::string opening() const override {
    return (numbered_ ? numbered_legend() : legend_by_kernel()) + describe_files(plan_, text_);
  }

  std::string add(const ResultRow& row, const Case* what) override {
    if (what == nullptr || what->series->probed->verdict.status != Status::ok) return "";
    const std::size_t load = what->load - plan_.loads.data();
    const std::size_t series = what->series - plan_.series.data();
    std::vector<std::string> cells;
    cells.reserve(by_load_.size() + by_series_.size());
    for (const Factor& factor : by_load_) cells.push_back(factor.values[load]);
    for (const Factor& factor : by_series_) cells.push_back(factor.values[series]);
    cells.push_back(main_figure(row, unit_));
    if (shows_kernel_) {
      const bool has_one = has_kernel_column(plan_, *what->series->probed, unit_);
      cells.push_back(has_one ? kernel_figure(row, unit_) : "");
    }
    if (shows_latency_) cells.push_back(latency_figure(row));
    if (shows_bottleneck_) cells.push_back(row["bound_by"]);
    notes_.take(row, *what, what->series->probed->name());
    return text_.heading_if_new(title(*what, load)) + text_.line(cells);
  }

  std::string closing() const override { return notes_.text(text_); }

 private:
  // Gives up what is least missed, one thing at a time.
  void fit_the_page() {
    if (lay_out()) return;
    if (!by_load_.empty() && by_load_[0].heading == "workload") {
      in_title_.insert(in_title_.begin(), std::move(by_load_[0]));
      by_load_.erase(by_load_.begin());
      if (lay_out()) return;
    }
    const bool had_kernel = std::exchange(shows_kernel_, false);
    if (lay_out()) return;
    shows_kernel_ = had_kernel;
    numbered_ = true;
    const auto number = [&](const Series& series) { return &series - plan_.series.data() + 1; };
    by_series_ = {factor_of("series", plan_.series, number)};
    lay_out();
  }

  // Says whether the columns fit.
  bool lay_out() {
    text_ = TableText(text_.is_markdown(), /*wraps=*/true);
    for (const Factor& factor : by_load_) text_.add_column(factor.heading, factor.width());
    for (const Factor& factor : by_series_) text_.add_column(factor.heading, factor.width());
    text_.add_column(unit_ == Unit::cycles  ? "cycles"
                     : plan_.loads[0].offer ? "carried"
                                            : "end to end",
                     latency_width);
    if (shows_kernel_) text_.add_column("(kernel)", latency_width);
    if (shows_latency_) text_.add_column(latency_heading, latency_width);
    if (shows_bottleneck_) text_.add_column(bottleneck_heading, 0);
    return text_.width() <= page_width;
  }

  std::string title(const Case& what, std::size_t load) const {
    std::string text = work_title(what);
    for (const Factor& factor : in_title_) {
      const bool is_name = factor.heading == "size" || factor.heading == "workload";
      text += (is_name ? ", " : " " + factor.heading + "=") + factor.values[load];
    }
    return text;
  }

  // One line for a kernel, unless its settings change more than its device's name.
  std::string kernel_legend(const std::vector<const Series*>& members) const {
    const std::string device = shared_device_name(members);
    std::set<std::string> descriptions;
    for (const Series* series : members) {
      descriptions.insert(describe_series(*series, device, varied_));
    }
    if (descriptions.size() == 1) {
      return text_.item(members[0]->probed->name() + "  " + *descriptions.begin());
    }
    std::string text;
    for (const Series* series : members) text += text_.item(legend_line(*series));
    return text;
  }

  std::string legend_by_kernel() const {
    std::string text;
    std::vector<const Series*> members;
    for (std::size_t i = 0; i < plan_.series.size(); ++i) {
      members.push_back(&plan_.series[i]);
      const bool last = i + 1 == plan_.series.size();
      if (last || plan_.series[i + 1].probed->name() != members[0]->probed->name()) {
        text += kernel_legend(members);
        members.clear();
      }
    }
    return text;
  }

  std::string numbered_legend() const {
    std::string text;
    for (std::size_t i = 0; i < plan_.series.size(); ++i) {
      text += text_.item(fmt::format("series {}: {}", i + 1, legend_line(plan_.series[i])));
    }
    return text;
  }

  std::string legend_line(const Series& series) const {
    return labels_[&series - plan_.series.data()] + "  " +
           describe_series(series, series.probed->device.name, varied_);
  }

  const Plan& plan_;
  Unit unit_;
  TableText text_;
  TableNotes notes_;
  std::vector<std::string> labels_;
  std::vector<std::string> varied_ = varied_settings(plan_.series);
  std::vector<Factor> by_series_;
  std::vector<Factor> by_load_;
  std::vector<Factor> in_title_;
  bool shows_kernel_ = false;
  bool shows_latency_ = false;
  bool shows_bottleneck_ = has_bottleneck_column(plan_);
  bool numbered_ = false;
};

}  // namespace

std::unique_ptr<Writer> long_table_writer(const Plan& plan, Unit unit, bool markdown) {
  return std::make_unique<LongTable>(plan, unit, markdown);
}

}  // namespace aesbench
