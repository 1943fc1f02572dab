#include "results/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "results/cipher_choice.hpp"
#include "results/table_text.hpp"

namespace aesbench::ranking {
namespace {

// Models are ranked apart from real machines, and from each other.
bool same_machine(const Result& one, const Result& other) {
  if (!is_modelled(one) && !is_modelled(other)) return true;
  return is_modelled(one) && is_modelled(other) &&
         one.what->target().backend == other.what->target().backend;
}

std::string fastest_line(const Results& results, const Label& label) {
  const Result best = fastest_of(measured_if_any(results));
  const Results rivals = those(results, [&](const Result& other) {
    return other.what != best.what && other.what->load == best.what->load &&
           same_machine(best, other);
  });
  const std::string start =
      fmt::format("{}, {}: ", work_title(*best.what), load_text(*best.what->load));
  const std::string timing = timing_text(best, rivals);
  if (rivals.empty())
    return start + fmt::format("{} peaks at {} ({})", label(best), rate_text(best), timing);

  const Results tied = those(rivals, [&](const Result& other) { return is_tie(best, other); });
  if (!tied.empty()) {
    const Result& slowest = *std::ranges::min_element(tied, {}, &Result::rate);
    return start + fmt::format("too close to call between {} and {}{}, at {} ({})", label(best),
                               label(fastest_of(tied)), tied.size() > 1 ? ", among others" : "",
                               range_text(slowest, best), timing);
  }
  const Result& next = fastest_of(rivals);
  return start + fmt::format("{} is fastest at {} ({}), {} {}", label(best), rate_text(best),
                             timing, lead_text(best, next), label(next));
}

// Those that differ from the first only in kernel and burst, or in size if `across_sizes`.
Results like_the_first(const Results& results, bool across_sizes) {
  const Case& first = *results[0].what;
  const std::string work = messages_and_settings(first, across_sizes);
  return those(results, [&](const Result& result) {
    return result.what->cipher == first.cipher &&
           messages_and_settings(*result.what, across_sizes) == work;
  });
}

// As docs/cpu.md says under "Masks", OpenSSL's is in `host` and the others are in `versions`.
bool is_masked(const ResultRow& row) {
  const auto versions = pairs_of(row["versions"]);
  const auto is_set_mask = [](const auto& pair) {
    return pair.first.ends_with("_mask") && pair.second != "unset";
  };
  return std::ranges::any_of(versions, is_set_mask) ||
         (versions.contains("openssl") && row["host"].find(";OPENSSL_") != std::string::npos);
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
  // Under an offered load, all that keep up have the same rate.
  if (!rate || row["timing"] == to_string(Timing::emulated) || what.load->offer) return;
  Result result{.what = &what,
                .rate = *rate,
                .low = row.number("ci_low").value_or(*rate),
                .high = row.number("ci_high").value_or(*rate),
                .masked = is_masked(row)};
  for (const Timing timing : {Timing::simulated, Timing::extrapolated}) {
    if (row["timing"] == to_string(timing)) result.timing = timing;
  }
  result.unsure = !is_modelled(result) && row["ci_low"].empty();
  for (const char* condition : {"throttled", "contended", "oversubscribed"}) {
    result.unsure |= is_flagged(row, condition);
  }
  result.unsure |= raised_no_interrupt(row);
  results_.push_back(result);
}

std::vector<std::string> Summary::lines(const Plan& plan, bool only_for_rival_ciphers) const {
  if (results_.empty()) return {};
  const Results sound = those(results_, [&](const Result& result) {
    return !failed_kernels_.contains(kernel_of(*result.what));
  });
  const std::vector<std::string> labels = series_labels(plan.series);
  const Label label = [&](const Result& result) {
    return labels[result.what->series - plan.series.data()];
  };
  const bool across_sizes = std::ranges::all_of(plan.loads, &Load::is_plain);
  const CipherChoice choice = choose_ciphers(plan.cases, sound, label, across_sizes);
  if (choice.lines.empty() && only_for_rival_ciphers) return {};

  std::vector<std::string> lines;
  if (!failed_kernels_.empty()) {
    lines.push_back(fmt::format("these failed a case, so they are not ranked: {}",
                                fmt::join(failed_kernels_, ", ")));
  }
  if (sound.empty()) return lines;
  const std::string other_cases = "`aesbench report` has the other cases";
  if (choice.lines.empty()) {
    const Results alike = like_the_first(sound, across_sizes);
    lines.push_back(fastest_line(alike, label));
    if (alike.size() < sound.size()) lines.back() += "; " + other_cases;
  } else if (choice.results_covered < sound.size()) {
    lines.push_back(other_cases);
  }
  if (!std::ranges::all_of(sound, runs_on_cpu)) {
    lines.emplace_back(
        "to see whether offloading pays, give the file of --output to `aesbench report`");
  }
  lines.insert(lines.end(), choice.lines.begin(), choice.lines.end());
  return lines;
}

}  // namespace aesbench::ranking
