#pragma once

#include <functional>
#include <map>
#include <memory>

#include "measure/clock.hpp"
#include "measure/outcome.hpp"
#include "plan/series.hpp"
#include "system/affinity.hpp"
#include "system/memory_limit.hpp"
#include "system/pi_firmware.hpp"

namespace aesbench {

// What the cases of one sweep share: the options, the clock, and the machine's other instruments.
// While it lives, the calling thread is held to the CPUs of --cpus.
class Bench {
 public:
  // Throws InputError for a bad option.
  Bench(MeasureOptions options, const Clock& clock, AskFirmware ask_firmware = ask_vcgencmd);

  const MeasureOptions& options() const { return options_; }
  const Clock& clock() const { return clock_; }
  const CpuList& chosen_cpus() const { return chosen_cpus_; }
  std::uint64_t memory_bytes() const { return memory_bytes_; }

  // --max-time, or its default.
  double max_seconds() const;

  // Nothing, but on a Raspberry Pi.
  std::optional<std::uint32_t> throttle_flags() const;

  // The device's own meter; else the board's; else, for a CPU, that of its packages. May be null.
  // Short runs have none, since a meter needs a long one.
  std::shared_ptr<EnergyMeter> meter_for(const ProbedTarget& probed) const;

  // Taken once for each meter.
  std::optional<double> idle_watts(EnergyMeter& meter);

 private:
  MeasureOptions options_;
  const Clock& clock_;
  CpuList chosen_cpus_;
  Pinned pinned_;
  std::uint64_t memory_bytes_ = usable_memory();
  AskFirmware ask_firmware_;
  bool has_firmware_;
  std::shared_ptr<EnergyMeter> board_meter_;
  std::shared_ptr<EnergyMeter> cpu_meter_;
  std::map<std::string, std::optional<double>> idle_watts_;
};

}  // namespace aesbench
