#include "workload/excerpt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace aesbench {
namespace {

constexpr std::size_t most_stretches = 32;

double bytes_of(const Workload& workload) {
  if (!workload.is_disk_trace()) {
    return static_cast<double>(workload.lengths.bytes_of_first(workload.lengths.count()));
  }
  return std::accumulate(workload.requests.begin(), workload.requests.end(), 0.0) *
         static_cast<double>(workload.lengths[0]);
}

// An item is a message, or of a disk trace a request.
void copy_item(const Workload& from, std::size_t item, Workload& to) {
  if (from.is_disk_trace()) {
    to.requests.push_back(from.requests[item]);
  } else {
    to.lengths.append(from.lengths[item]);
  }
  if (!from.flows.empty()) to.flows.push_back(from.flows[item]);
  if (!from.recorded_gaps.empty()) to.recorded_gaps.push_back(from.recorded_gaps[item]);
}

}  // namespace

Workload excerpt_of(const Workload& whole, double bytes) {
  const std::size_t items = whole.is_disk_trace() ? whole.requests.size() : whole.lengths.count();
  const double share = bytes / bytes_of(whole);
  if (share >= 1) return whole;
  const auto wanted =
      std::max<std::size_t>(static_cast<std::size_t>(share * static_cast<double>(items)), 1);
  const std::size_t stretches = std::min(most_stretches, wanted);
  const std::size_t length = wanted / stretches;

  Workload excerpt{.name = "",
                   .lengths = whole.is_disk_trace() ? whole.lengths : Lengths(),
                   .in_order = true,
                   .cipher = whole.cipher,
                   .aad_bytes = whole.aad_bytes,
                   .sector_step = whole.sector_step};
  for (std::uint64_t stretch = 0; stretch < stretches; ++stretch) {
    const std::uint64_t first =
        stretch * (items - length) / std::max<std::size_t>(stretches - 1, 1);
    for (std::size_t i = 0; i < length; ++i) copy_item(whole, first + i, excerpt);
  }
  excerpt.name = fmt::format("{} (excerpt of {})", whole.name, stretches * length);
  excerpt.note = fmt::format(
      "{}the excerpt has {} of the file's {} {}, in {} stretches from its start to its end",
      whole.note.empty() ? "" : whole.note + "; ", stretches * length, items,
      whole.is_disk_trace() ? "requests" : "messages", stretches);
  return excerpt;
}

}  // namespace aesbench
