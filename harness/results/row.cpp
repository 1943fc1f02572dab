#include "results/row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "measure/statistics.hpp"
#include "system/host.hpp"

namespace aesbench {
namespace {

using C = const Case&;
using O = const Outcome&;

bool ok(O outcome) { return outcome.verdict.status == Status::ok; }

template <typename Number>
std::string cell(const std::optional<Number>& value) {
  return value ? fmt::to_string(*value) : "";
}

template <typename Items>
std::string joined(const Items& items) {
  return fmt::to_string(fmt::join(items, ";"));
}

std::string rate(C what, std::optional<double> seconds) {
  if (!(seconds > 0)) return "";
  return fmt::to_string(static_cast<double>(what.bytes) * what.series->threads / *seconds);
}

std::string rate_bound(C what, O outcome, double Interval::*end) {
  const auto interval = median_interval(outcome.samples);
  return interval ? rate(what, *interval.*end) : "";
}

std::string counters(C, O outcome) {
  std::vector<std::string> pairs;
  for (const Counter& counter : outcome.cost.counters) {
    pairs.push_back(fmt::format("{}={}", counter.name, counter.value));
  }
  return joined(pairs);
}

std::string versions(C what, O) {
  const std::string& own = what.series->probed->device.versions;
  return harness_versions() + (own.empty() ? "" : ";" + own);
}

}  // namespace

const std::vector<Column>& columns() {
  using enum Column::Type;
  static const std::vector<Column> all = {
      {"format", number, [](C, O) { return fmt::to_string(result_format); }},
      {"backend", text, [](C c, O) { return c.series->probed->target.backend->info().name; }},
      {"kernel", text, [](C c, O) { return c.series->probed->device.kernel; }},
      {"device", text, [](C c, O) { return c.series->probed->device.name; }},
      {"cipher", text, [](C c, O) { return to_string(c.cipher); }},
      {"direction", text, [](C c, O) { return to_string(c.direction); }},
      {"bytes", number, [](C c, O) { return fmt::to_string(c.bytes); }},
      {"threads", number, [](C c, O) { return fmt::to_string(c.series->threads); }},
      {"settings", text, [](C c, O) { return joined(c.series->setting_pairs()); }},
      {"status", text, [](C, O o) { return to_string(o.verdict.status); }},
      {"note", text, [](C, O o) { return o.verdict.note; }},
      {"timing", text, [](C, O o) { return ok(o) ? to_string(o.timing) : ""; }},
      {"verified_bytes", number,
       [](C, O o) { return ok(o) ? fmt::to_string(o.verified_bytes) : ""; }},
      {"seconds", number, [](C, O o) { return cell(o.cost.seconds); }},
      {"bytes_per_second", number, [](C c, O o) { return rate(c, o.cost.seconds); }},
      {"ci_low", number, [](C c, O o) { return rate_bound(c, o, &Interval::high); }},
      {"ci_high", number, [](C c, O o) { return rate_bound(c, o, &Interval::low); }},
      {"samples", text, [](C, O o) { return joined(o.samples); }},
      {"kernel_seconds", number, [](C, O o) { return cell(o.cost.kernel_seconds); }},
      {"kernel_bytes_per_second", number, [](C c, O o) { return rate(c, o.cost.kernel_seconds); }},
      {"setup_seconds", number, [](C, O o) { return cell(o.cost.setup_seconds); }},
      {"cpu_seconds", number, [](C, O o) { return cell(o.cost.cpu_seconds); }},
      {"cycles", number, [](C, O o) { return cell(o.cost.cycles); }},
      {"clock_hz", number, [](C, O o) { return cell(o.cost.clock_hz); }},
      {"counters", text, counters},
      {"host", text, [](C, O) { return host_description(); }},
      {"versions", text, versions},
      {"date", text, [](C, O) { return utc_now(); }},
      {"iterations", number, [](C, O o) { return ok(o) ? fmt::to_string(o.messages) : ""; }},
  };
  return all;
}

Row Row::of(const Case& what, const Outcome& outcome) {
  Row row;
  for (const Column& column : columns()) {
    std::string text = column.cell(what, outcome);
    // A driver's message may hold line ends or escapes; a row stays one line.
    std::replace_if(
        text.begin(), text.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
    row.cells.push_back(std::move(text));
  }
  return row;
}

const std::string& Row::operator[](std::string_view column) const {
  const auto& all = columns();
  const auto named = [&](const Column& known) { return known.name == column; };
  return cells.at(std::find_if(all.begin(), all.end(), named) - all.begin());
}

std::optional<double> Row::number(std::string_view column) const {
  const std::string& text = (*this)[column];
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string Row::identity() const {
  const Row& row = *this;
  return fmt::format("{}:{}/{}/{}/{}/threads:{}{}{}", row["backend"], row["kernel"], row["cipher"],
                     row["direction"], row["bytes"], row["threads"],
                     row["settings"].empty() ? "" : "/", row["settings"]);
}

}  // namespace aesbench
