#include "results/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "api/sizes.hpp"
#include "results/figures.hpp"
#include "results/table_text.hpp"

namespace aesbench {
namespace {

using Result = Summary::Result;
using Results = std::vector<Result>;

// Whether the interval of their ratio reaches down to 1. Independent errors add in quadrature.
bool is_tie(const Result& best, const Result& other) {
  return std::log(best.rate / other.rate) <=
         std::hypot(std::log(best.rate / best.low), std::log(other.high / other.rate));
}

bool is_modelled(const Result& result) { return result.timing != Timing::measured; }

bool runs_on_cpu(const Result& result) {
  const Capabilities& capabilities = result.what->capabilities();
  return !is_modelled(result) &&
         (capabilities.runs_in_caller || capabilities.device_kind == DeviceKind::cpu);
}

// A plain size N counts as the workload that it becomes with more keys or a longer burst.
std::string messages_of(const Load& load) {
  return load.is_plain() ? fmt::format("{}x1", load.bytes) : load.workload->name;
}

// So that only the burst is left to differ, or the size if `across_sizes`.
bool is_like_work(const Case& one, const Case& other, bool across_sizes) {
  const auto shape = [](const Case& what) {
    auto given = what.series->message.given();
    given.erase("in_place");
    return given;
  };
  return one.cipher == other.cipher && one.direction == other.direction &&
         one.load->keys == other.load->keys && shape(one) == shape(other) &&
         (across_sizes || messages_of(*one.load) == messages_of(*other.load));
}

Results those(const Results& results, const std::function<bool(const Result&)>& wanted) {
  Results kept;
  std::copy_if(results.begin(), results.end(), std::back_inserter(kept), wanted);
  return kept;
}

const Result& fastest_of(const Results& results) {
  return *std::ranges::max_element(results, {}, &Result::rate);
}

// Models are ranked apart from real machines, and from each other.
bool same_machine(const Result& one, const Result& other) {
  if (!is_modelled(one) && !is_modelled(other)) return true;
  return is_modelled(one) && is_modelled(other) &&
         one.what->target().backend == other.what->target().backend;
}

// Two digits, or three where two would hide most of a narrow lead.
std::string rounded_lead(double lead) {
  if (lead < 1.15) return fmt::format("{:.2f}", lead);
  if (lead < 10) return fmt::format("{:.1f}", lead);
  const double step = std::pow(10, std::floor(std::log10(lead)) - 1);
  return fmt::format("{:.0f}", std::round(lead / step) * step);
}

using Label = std::function<std::string(const Result&)>;

std::string fastest_line(const Results& results, const Label& label) {
  const Results measured = those(results, std::not_fn(is_modelled));
  const Result best = fastest_of(measured.empty() ? results : measured);
  const Results rivals = those(results, [&](const Result& other) {
    return other.what != best.what && other.what->load == best.what->load &&
           same_machine(best, other);
  });
  const bool unsure = best.unsure || std::ranges::any_of(rivals, &Result::unsure);
  // A pass that leaves the cache can have another winner.
  const Load& load = *best.what->load;
  const double mebibytes = static_cast<double>(load.bytes) / (1 << 20);
  const std::string size =
      mebibytes < 1 ? format_size(load.bytes) : fmt::format("{:.1f} MiB", mebibytes);
  const std::string pass = load.is_plain() ? "" : ", in a pass of " + size;
  const std::string start = fmt::format("{}, {}{}: ", work_title(*best.what), load.label(), pass);
  const std::string rate = fmt::format("{} ({}{})", rounded_rate(best.rate, best.high / best.low),
                                       to_string(best.timing), unsure ? ", unsure" : "");
  if (rivals.empty()) return start + fmt::format("{} peaks at {}", label(best), rate);

  const Results tied = those(rivals, [&](const Result& other) { return is_tie(best, other); });
  if (!tied.empty()) {
    const Result& slowest = *std::ranges::min_element(tied, {}, &Result::rate);
    const std::string least = rounded_rate(slowest.rate, slowest.high / slowest.low);
    return start + fmt::format("too close to call between {} and {}{}, at {}{}", label(best),
                               label(fastest_of(tied)), tied.size() > 1 ? ", among others" : "",
                               rate.starts_with(least) ? "" : least + " to ", rate);
  }
  const Result& next = fastest_of(rivals);
  return start + fmt::format("{} is fastest at {}, {} times {}", label(best), rate,
                             rounded_lead(best.rate / next.rate), label(next));
}

// With the user's files, since two builds of one kernel are judged apart.
std::string kernel_of(const Case& what) {
  const ProbedTarget& probed = *what.series->probed;
  std::string name = probed.name();
  for (const auto& [path, shown] : probed.shown_paths) name += " " + shown;
  return name;
}

}  // namespace

void Summary::add(const ResultRow& row, const Case& what) {
  if (row["status"] == "failed") failed_kernels_.insert(kernel_of(what));
  const std::optional<double> rate = row.number("bytes_per_second");
  if (!rate || row["timing"] == to_string(Timing::emulated)) return;
  Result result{.what = &what,
                .rate = *rate,
                .low = row.number("ci_low").value_or(*rate),
                .high = row.number("ci_high").value_or(*rate)};
  for (const Timing timing : {Timing::simulated, Timing::extrapolated}) {
    if (row["timing"] == to_string(timing)) result.timing = timing;
  }
  result.unsure = !is_modelled(result) && row["ci_low"].empty();
  auto counters = pairs_of(row["counters"]);
  for (const char* condition : {"throttled", "contended", "oversubscribed"}) {
    result.unsure |= !counters[condition].empty() && counters[condition] != "0";
  }
  results_.push_back(result);
}

std::vector<std::string> Summary::lines(const Plan& plan) const {
  std::vector<std::string> lines;
  if (!failed_kernels_.empty() && !results_.empty()) {
    lines.push_back(
        fmt::format("not ranked, for having failed a case: {}", fmt::join(failed_kernels_, ", ")));
  }
  const Results sound = those(results_, [&](const Result& result) {
    return !failed_kernels_.contains(kernel_of(*result.what));
  });
  if (sound.empty()) return lines;
  const std::vector<std::string> labels = series_labels(plan.series);
  const Label label = [&](const Result& result) {
    return labels[result.what->series - plan.series.data()];
  };
  const bool across_sizes = std::ranges::all_of(plan.loads, &Load::is_plain);
  const Results alike = those(sound, [&](const Result& result) {
    return is_like_work(*sound[0].what, *result.what, across_sizes);
  });
  lines.push_back(fastest_line(alike, label));
  if (alike.size() < sound.size()) lines.back() += "; `aesbench report` has the other cases";
  if (!std::ranges::all_of(sound, runs_on_cpu)) {
    lines.emplace_back("`aesbench report` says whether offloading pays, from a file of --output");
  }
  return lines;
}

}  // namespace aesbench
