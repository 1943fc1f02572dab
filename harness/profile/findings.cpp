#include "profile/findings.hpp"

#include <algorithm>

namespace aesbench::profile {

double Line::rate_both_ways(std::size_t column) const {
  const auto [encrypting, decrypting] = rates[column];
  return encrypting > 0 && decrypting > 0 ? 2 / (1 / encrypting + 1 / decrypting) : 0;
}

Line& Findings::line_for(const Place& place, const Case& what) {
  const BackendInfo& info = what.target().backend->info();
  // On the other cores, one line holds whichever library was fastest on the first.
  const bool has_one_line =
      place.kind == Place::Kind::other_core || place.kind == Place::Kind::all_cores;
  const std::string backend = has_one_line ? "" : info.name;
  for (Line& line : lines) {
    if (line.place.kind == place.kind && line.place.name == place.name && line.backend == backend)
      return line;
  }
  return lines.emplace_back(Line{.place = place,
                                 .backend = backend,
                                 .can_be_deployed = info.can_be_deployed,
                                 .device = what.series->probed->device.name});
}

void Findings::add(const Place& place, std::size_t column, const ResultRow& row, const Case& what) {
  const std::string& backend = what.target().backend_name();
  if (row["status"] == "failed") {
    failed.insert(row["settings"].empty() ? backend : row["settings"]);
    line_for(place, what).has_failed = true;
  }
  if (row["status"] != "ok") return;

  ++rows;
  contended_rows += is_flagged(row, "contended") ? 1 : 0;
  was_throttled |= is_flagged(row, "throttled");
  is_emulated |= row["timing"] == to_string(Timing::emulated);
  if (raised_no_interrupt(row)) {
    idle_engines.insert(backend);
    return;
  }
  if (const std::string version = pairs_of(row["versions"])[backend]; !version.empty()) {
    versions[backend] = version;
    if (pairs_of(row["versions"]).contains(backend + "_copy")) own_copies.insert(backend);
  }
  double& rate = line_for(place, what).rates[column][static_cast<std::size_t>(what.direction)];
  rate = std::max(rate, row.number("bytes_per_second").value_or(0));
}

const Line* Findings::fastest(Place::Kind place, std::size_t column) const {
  const Line* best = nullptr;
  for (const Line& line : lines) {
    if (line.place.kind != place || !line.can_be_deployed || line.has_failed) continue;
    if (line.rate_both_ways(column) > (best == nullptr ? 0 : best->rate_both_ways(column))) {
      best = &line;
    }
  }
  return best;
}

}  // namespace aesbench::profile
