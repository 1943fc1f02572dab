#include "plan/offer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "api/selection.hpp"
#include "api/text.hpp"

namespace aesbench {
namespace {

const std::vector<std::string> pattern_names = {"poisson", "even", "recorded"};

// In any unit of time, unless they are the recorded ones.
std::vector<float> unscaled_gaps(const Workload& workload, std::uint64_t messages,
                                 ArrivalPattern pattern) {
  const std::vector<float>& recorded = workload.recorded_gaps;
  const auto gap_before = [&](std::size_t arrival) {
    return pattern == ArrivalPattern::recorded ? recorded[arrival % recorded.size()] : 1;
  };
  std::vector<float> gaps(messages);
  if (workload.is_disk_trace()) {
    const std::vector<std::size_t> starts = starts_of_requests(workload, messages);
    for (std::size_t i = 0; i < starts.size(); ++i) gaps[starts[i]] = gap_before(i);
  } else {
    for (std::size_t i = 0; i < messages; ++i) gaps[i] = gap_before(i);
  }
  return gaps;
}

Rate in_bytes(Rate requests, const Workload& trace, std::uint64_t messages) {
  if (!trace.is_disk_trace()) {
    throw InputError(fmt::format(
        "IOPS count the requests of a disk trace, and {} is not one; use MB/s", trace.name));
  }
  const auto in_pass = static_cast<double>(starts_of_requests(trace, messages).size());
  const auto bytes = static_cast<double>(trace.lengths.bytes_of_first(messages));
  return {requests.per_second * bytes / in_pass, Rate::Unit::bytes};
}

double sum_of_gaps(const std::vector<float>& gaps) {
  return std::accumulate(gaps.begin(), gaps.end(), 0.0);
}

}  // namespace

std::string to_string(ArrivalPattern pattern) {
  return pattern_names.at(static_cast<std::size_t>(pattern));
}

OfferOptions::OfferOptions(const PlanOptions& options) {
  for (const std::string& item : list_items(options.rates)) {
    const std::vector<Rate> range = parse_rate_range(item);
    rates_.insert(rates_.end(), range.begin(), range.end());
    check_case_count(static_cast<double>(rates_.size()));
  }
  if (options.arrivals.empty()) return;
  pattern_ = static_cast<ArrivalPattern>(
      find_name("pattern of arrivals", options.arrivals, pattern_names));
  if (!offers_a_load()) {
    throw InputError(
        fmt::format("--arrivals {} needs --rate, such as 10Gbit/s or 2Mpps", to_string(pattern_)));
  }
}

std::vector<std::optional<Offer>> OfferOptions::offers_for(const Workload& workload,
                                                           std::uint64_t messages) const {
  if (!offers_a_load()) return {std::nullopt};
  if (wants_times() && workload.recorded_gaps.empty()) {
    throw InputError(fmt::format(
        "--arrivals recorded needs a capture or a disk trace whose times differ, and {} has none",
        workload.name));
  }
  if (rates_.empty()) {
    const double seconds = sum_of_gaps(unscaled_gaps(workload, messages, pattern_));
    return {Offer{{static_cast<double>(messages) / seconds, Rate::Unit::messages}, pattern_}};
  }
  // By their messages a second, so that one rate in two spellings is one case.
  const double mean_bytes = workload.lengths.mean_of_first(messages);
  std::map<double, Rate> distinct;
  for (Rate rate : rates_) {
    if (rate.unit == Rate::Unit::requests) rate = in_bytes(rate, workload, messages);
    distinct.emplace(rate.messages_per_second(mean_bytes), rate);
  }
  std::vector<std::optional<Offer>> offers;
  offers.reserve(distinct.size());
  for (const auto& [messages_per_second, rate] : distinct)
    offers.emplace_back(Offer{rate, pattern_});
  return offers;
}

std::vector<float> gaps_of_pass(const Workload& workload, std::uint64_t messages,
                                ArrivalPattern pattern, double pass_seconds) {
  std::vector<float> gaps = unscaled_gaps(workload, messages, pattern);
  const double scale = pass_seconds / sum_of_gaps(gaps);
  for (float& gap : gaps) gap = static_cast<float>(gap * scale);
  return gaps;
}

}  // namespace aesbench
