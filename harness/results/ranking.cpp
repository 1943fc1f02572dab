#include "results/ranking.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "api/sizes.hpp"
#include "results/figures.hpp"

namespace aesbench::ranking {

Results those(const Results& results, const std::function<bool(const Result&)>& wanted) {
  Results kept;
  std::copy_if(results.begin(), results.end(), std::back_inserter(kept), wanted);
  return kept;
}

const Result& fastest_of(const Results& results) {
  return *std::ranges::max_element(results, {}, &Result::rate);
}

bool is_modelled(const Result& result) { return result.timing != Timing::measured; }

bool runs_on_cpu(const Result& result) {
  const Case& what = *result.what;
  return !is_modelled(result) && (what.capabilities().runs_in_caller ||
                                  what.series->probed->device.kind == DeviceKind::cpu);
}

Results measured_if_any(const Results& results) {
  const Results measured = those(results, std::not_fn(is_modelled));
  return measured.empty() ? results : measured;
}

// Independent errors add in quadrature.
bool is_tie(const Result& best, const Result& other, double margin) {
  return std::log(best.rate / other.rate / margin) <=
         std::hypot(std::log(best.rate / best.low), std::log(other.high / other.rate));
}

std::string messages_and_settings(const Case& what, bool across_sizes) {
  const Load& load = *what.load;
  // A plain size N counts as the workload that it becomes with more keys or a longer burst.
  const std::string messages =
      load.is_plain() ? fmt::format("{}x1", load.bytes) : load.workload->name;
  auto settings = what.series->message.given();
  settings.erase("in_place");
  return fmt::format("{} {} {} {} {}", to_string(what.direction), load.keys, load.keyed_by_flow,
                     settings, across_sizes ? "" : messages);
}

std::string rate_text(const Result& result) {
  return rounded_rate(result.rate, result.high / result.low);
}

std::string range_text(const Result& slowest, const Result& best) {
  const std::string least = rate_text(slowest);
  const std::string most = rate_text(best);
  return least == most ? most : least + " to " + most;
}

// Two digits, or three where two would hide most of a narrow lead.
std::string lead_text(const Result& best, const Result& other) {
  const double lead = best.rate / other.rate;
  if (lead < 1.15) return fmt::format("{:.2f} times", lead);
  if (lead < 10) return fmt::format("{:.1f} times", lead);
  const double step = std::pow(10, std::floor(std::log10(lead)) - 1);
  return fmt::format("{:.0f} times", std::round(lead / step) * step);
}

std::string timing_text(const Result& best, const Results& all) {
  const bool unsure = best.unsure || std::ranges::any_of(all, &Result::unsure);
  return to_string(best.timing) + (unsure ? ", unsure" : "");
}

std::string load_text(const Load& load) {
  if (load.is_plain()) return load.label();
  const double mebibytes = static_cast<double>(load.bytes) / (1 << 20);
  return fmt::format(
      "{}, in a pass of {}", load.label(),
      mebibytes < 1 ? format_size(load.bytes) : fmt::format("{:.1f} MiB", mebibytes));
}

}  // namespace aesbench::ranking
