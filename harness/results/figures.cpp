#include "results/figures.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace aesbench {
namespace {

// In the largest of `units`, each a thousand times the last, that leaves a digit before the point.
std::string scaled(double value, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; value >= 999.95 && unit + 1 != units.end(); ++unit) value /= 1000;
  const int decimals = value >= 99.995 ? 1 : value >= 1 ? 2 : 4;
  return fmt::format("{:.{}f} {}", value, decimals, *unit);
}

std::string rate(const ResultRow& row, const char* column, Unit unit) {
  const std::optional<double> bytes_per_second = row.number(column);
  if (!bytes_per_second) return "";
  switch (unit) {
    case Unit::bytes:
      return scaled(*bytes_per_second / 1e6, {"MB/s", "GB/s"});
    case Unit::bits:
      return scaled(8 * *bytes_per_second / 1e6, {"Mb/s", "Gb/s"});
    case Unit::messages:
      return scaled(
          *bytes_per_second * row.number("messages").value_or(1) / row.number("bytes").value_or(1),
          {"msg/s", "kmsg/s", "Mmsg/s"});
    case Unit::cycles:
      break;
  }
  return "";
}

std::string marked(const ResultRow& row, const std::string& figure) {
  const bool extrapolated = row["timing"] == to_string(Timing::extrapolated);
  return extrapolated && !figure.empty() ? "~" + figure : figure;
}

std::string three_digits(double value) {
  return fmt::format("{:.{}f}", value, value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);
}

// Its length in seconds, and its name.
std::pair<double, const char*> time_unit_for(double seconds) {
  for (const auto& unit : {std::pair{1e-9, "ns"}, {1e-6, "us"}, {1e-3, "ms"}}) {
    if (seconds / unit.first < 999.5) return unit;
  }
  return {1, "s"};
}

}  // namespace

std::string main_figure(const ResultRow& row, Unit unit) {
  if (row["status"] != "ok") return row["status"];
  if (unit != Unit::cycles) return marked(row, rate(row, "bytes_per_second", unit));
  const std::optional<double> cycles = row.number("cycles_per_byte");
  if (!cycles) return "no count";
  return marked(row, (row["cycles_source"] == "estimated" ? "*" : "") + scaled(*cycles, {"c/B"}));
}

std::string kernel_figure(const ResultRow& row, Unit unit) {
  return marked(row, rate(row, "kernel_bytes_per_second", unit));
}

std::string rounded_rate(double bytes_per_second, double high_over_low) {
  const int digits = high_over_low > 1.04 ? 2 : 3;
  const double step = std::pow(10, std::floor(std::log10(bytes_per_second)) + 1 - digits);
  const double rounded = std::round(bytes_per_second / step) * step;
  if (rounded >= 1e9) return fmt::format("{:g} GB/s", rounded / 1e9);
  return rounded >= 1e6 ? fmt::format("{:g} MB/s", rounded / 1e6)
                        : fmt::format("{:g} kB/s", rounded / 1e3);
}

std::string time_figure(double seconds) {
  const auto [step, unit] = time_unit_for(seconds);
  return fmt::format("{} {}", three_digits(seconds / step), unit);
}

std::string latency_figure(const ResultRow& row) {
  const std::optional<double> median = row.number("latency_p50_seconds");
  const std::optional<double> tail = row.number("latency_p99_seconds");
  if (pairs_of(row["counters"]).contains("saturated")) return "saturated";
  if (!median) return "";
  const auto [step, unit] = time_unit_for(*median);
  if (tail > 9999 * step) return marked(row, time_figure(*median) + "/" + time_figure(*tail));
  return marked(row, fmt::format("{}/{} {}", three_digits(*median / step),
                                 tail ? three_digits(*tail / step) : "-", unit));
}

}  // namespace aesbench
