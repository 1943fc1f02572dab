#include <fmt/format.h>
#include <fmt/ranges.h>

#include "measure/statistics.hpp"
#include "results/row.hpp"
#include "system/affinity.hpp"
#include "system/host.hpp"

namespace aesbench {
namespace {

using C = const Case&;
using O = const Outcome&;
using R = const ResultRow&;

bool ok(O outcome) { return outcome.verdict.status == Status::ok; }

template <typename Number>
std::string cell(const std::optional<Number>& value) {
  return value ? fmt::to_string(*value) : "";
}

template <typename Items>
std::string joined(const Items& items) {
  return fmt::to_string(fmt::join(items, ";"));
}

// Summed over the threads, each of which does `amount` in a pass.
std::string per_second(C what, std::uint64_t amount, std::optional<double> seconds) {
  if (!(seconds > 0)) return "";
  return fmt::to_string(static_cast<double>(amount) * what.series->threads / *seconds);
}

std::string rate(C what, std::optional<double> seconds) {
  return per_second(what, what.load->bytes, seconds);
}

std::string rate_bound(C what, O outcome, double Interval::*end) {
  const auto interval = median_interval(outcome.samples);
  return interval ? rate(what, *interval.*end) : "";
}

std::string counters(C, O outcome) {
  std::vector<std::string> pairs;
  pairs.reserve(outcome.cost.counters.size());
  for (const Counter& counter : outcome.cost.counters) {
    pairs.push_back(fmt::format("{}={}", counter.name, counter.value));
  }
  if (const auto& energy = outcome.energy) {
    pairs.push_back(
        fmt::format("energy_counter={};idle_watts={}", energy->counter, energy->idle_watts));
  }
  return joined(pairs);
}

std::string versions(C what, O) {
  const Device& device = what.series->probed->device;
  std::string text = harness_versions();
  if (!device.versions.empty()) text += ";" + device.versions;
  if (device.avoids_aes_instructions) text += ";aes_instructions=unused";
  // It decides the order of a workload's messages and keys.
  if (!what.load->is_plain()) text += fmt::format(";seed={}", what.seed);
  if (device.timing != Timing::simulated) {
    text += fmt::format(";usable_cpus={};on_cpus={}", usable_cpus().size(), what.series->cpus);
  }
  return text;
}

// The busiest of the three. Where the host makes the copies, those two stand together against the
// device.
std::string bound_by(C, O outcome) {
  const Cost& cost = outcome.cost;
  if (!cost.host_seconds || !cost.copy_seconds || !cost.kernel_seconds) return "";
  const double host = *cost.host_seconds;
  const double copies = *cost.copy_seconds;
  const double beside_device = cost.host_copies ? host + copies : std::max(host, copies);
  // A core that the host feeds word by word is busy just as long, but only waits for the host.
  constexpr double past_rounding = 1 + 1e-9;
  if (*cost.kernel_seconds > beside_device * past_rounding) return "device";
  return copies > host ? "copies" : "host";
}

std::string cycles_per_byte(C, O outcome) {
  return outcome.cycles_per_byte ? fmt::to_string(outcome.cycles_per_byte->value) : "";
}

std::string cycles_source(C, O outcome) {
  constexpr std::array names = {"model", "counter", "estimated"};
  if (!outcome.cycles_per_byte) return "";
  return names.at(static_cast<std::size_t>(outcome.cycles_per_byte->source));
}

std::string device_kind(C what, O) {
  const std::optional<DeviceKind>& kind = what.series->probed->device.kind;
  return kind ? to_string(*kind) : "";
}

// What older rows get.
std::string nothing(R) { return ""; }
std::string one(R) { return "1"; }

std::string quotient(R row, const char* top, const char* bottom) {
  if (!row.number(top) || !(row.number(bottom) > 0)) return "";
  return fmt::to_string(*row.number(top) / *row.number(bottom));
}

std::string older_cycles_source(R row) {
  if (row["cycles_per_byte"].empty()) return "";
  return row["timing"] == to_string(Timing::measured) ? "counter" : "model";
}

}  // namespace

const std::vector<Column>& columns() {
  using enum Column::Type;
  static const std::vector<Column> all = {
      {"format", count, [](C, O) { return fmt::to_string(result_format); }},
      {"backend", text, [](C c, O) { return c.target().backend->info().name; }},
      {"kernel", text, [](C c, O) { return c.series->probed->device.kernel; }},
      {"device", text, [](C c, O) { return c.series->device_name; }},
      {"cipher", text, [](C c, O) { return to_string(c.cipher); }},
      {"direction", text, [](C c, O) { return to_string(c.direction); }},
      {"bytes", count, [](C c, O) { return fmt::to_string(c.load->bytes); }},
      {"threads", count, [](C c, O) { return fmt::to_string(c.series->threads); }},
      {"settings", text, [](C c, O) { return joined(c.setting_pairs()); }},
      {"status", text, [](C, O o) { return to_string(o.verdict.status); }},
      {"note", text,
       [](C c, O o) { return c.series->probed->with_paths_shortened(o.verdict.note); }},
      {"timing", text, [](C, O o) { return ok(o) ? to_string(o.timing) : ""; }},
      {"verified_bytes", count,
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
      {"cycles", count, [](C, O o) { return cell(o.cost.cycles); }},
      {"clock_hz", number, [](C, O o) { return cell(o.cost.clock_hz); }},
      {"counters", text, counters},
      {"host", text, [](C, O) { return host_description(); }},
      {"versions", text, versions},
      {"date", text, [](C, O) { return utc_now(); }},
      {"iterations", count, [](C, O o) { return ok(o) ? fmt::to_string(o.passes) : ""; }},

      {"workload", text, [](C c, O) { return c.load->is_plain() ? "" : c.load->workload->name; },
       nothing},
      {"keys", count, [](C c, O) { return fmt::to_string(c.load->keys); }, one},
      {"burst", count, [](C c, O) { return fmt::to_string(c.load->burst); }, one},
      {"messages", count, [](C c, O) { return fmt::to_string(c.load->messages); }, one},
      {"messages_per_second", number,
       [](C c, O o) { return per_second(c, c.load->messages, o.cost.seconds); },
       [](R row) { return quotient(row, "threads", "seconds"); }},
      {"latency_p50_seconds", number, [](C, O o) { return cell(o.latency_p50_seconds); }, nothing},
      {"latency_p99_seconds", number, [](C, O o) { return cell(o.latency_p99_seconds); }, nothing},
      {"cycles_per_byte", number, cycles_per_byte,
       [](R row) { return quotient(row, "cycles", "bytes"); }},
      {"cycles_source", text, cycles_source, older_cycles_source},
      {"joules", number, [](C, O o) { return o.energy ? fmt::to_string(o.energy->joules) : ""; },
       nothing},
      {"device_kind", text, device_kind, nothing},

      {"depth", count, [](C c, O) { return fmt::to_string(c.series->depth); }, one},
      {"offered_messages_per_second", number,
       [](C c, O) { return cell(c.load->offered_messages_per_second()); }, nothing},
      {"latency_p999_seconds", number, [](C, O o) { return cell(o.latency_p999_seconds); },
       nothing},
      {"label", text, [](C c, O) { return c.series->label; }, nothing},
      {"bound_by", text, bound_by, nothing},
  };
  return all;
}

}  // namespace aesbench
