#include "measure/bench.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "system/rapl.hpp"

namespace aesbench {
namespace {

// A case whose repetitions add up to less than this is wanted quickly, as by `gate`.
constexpr double least_seconds_for_energy = 0.1;

constexpr double usual_max_seconds = 10;

void check_seconds(const char* option, double seconds) {
  if (!(seconds >= 1e-6 && seconds <= 86400)) {
    throw InputError(fmt::format("{} takes 1us to 86400s, not '{}'", option, seconds));
  }
}

MeasureOptions checked(MeasureOptions options) {
  if (options.repetitions < 1 || options.repetitions > 1000) {
    throw InputError(fmt::format("--repetitions takes 1 to 1000, not '{}'", options.repetitions));
  }
  check_seconds("--min-time", options.min_seconds);
  if (options.max_seconds) check_seconds("--max-time", *options.max_seconds);
  return options;
}

}  // namespace

Bench::Bench(MeasureOptions options, const Clock& clock, AskFirmware ask_firmware)
    : options_(checked(std::move(options))),
      clock_(clock),
      chosen_cpus_(parse_cpu_list(options_.cpus)),
      pinned_(chosen_cpus_),
      ask_firmware_(std::move(ask_firmware)),
      has_firmware_(aesbench::throttle_flags(ask_firmware_).has_value()),
      board_meter_(pmic_meter(ask_firmware_)),
      cpu_meter_(rapl_meter()) {}

double Bench::max_seconds() const {
  // A repetition also warms up and times its bursts, so it lasts longer than --min-time.
  const double for_all_repetitions = 4 * options_.repetitions * options_.min_seconds;
  return options_.max_seconds.value_or(std::max(usual_max_seconds, for_all_repetitions));
}

std::optional<std::uint32_t> Bench::throttle_flags() const {
  return has_firmware_ ? aesbench::throttle_flags(ask_firmware_) : std::nullopt;
}

std::shared_ptr<EnergyMeter> Bench::meter_for(const ProbedTarget& probed) const {
  const Target& target = probed.target;
  if (options_.repetitions * options_.min_seconds < least_seconds_for_energy) return nullptr;
  if (auto own = target.backend->energy_meter(target.settings)) return own;
  if (board_meter_) return board_meter_;
  return probed.device.kind == DeviceKind::cpu ? cpu_meter_ : nullptr;
}

std::optional<double> Bench::idle_watts(EnergyMeter& meter) {
  const auto [known, fresh] = idle_watts_.try_emplace(meter.name());
  if (fresh) {
    const double began = clock_.wall();
    const auto joules = meter.joules_during([&] { clock_.sleep(meter.least_seconds()); });
    if (joules) known->second = *joules / (clock_.wall() - began);
  }
  return known->second;
}

}  // namespace aesbench
