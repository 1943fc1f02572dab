#pragma once

#include <functional>
#include <optional>
#include <string>

#pragma GCC visibility push(default)
namespace aesbench {

// A counter of the energy that a device, or a whole board, draws.
class EnergyMeter {
 public:
  virtual ~EnergyMeter() = default;

  // For the `counters` column, such as "rapl".
  virtual std::string name() const = 0;

  // How long work must last for the counter's steps not to matter.
  virtual double least_seconds() const = 0;

  // Runs `work`. Gives nothing if the counter could not be read.
  virtual std::optional<double> joules_during(const std::function<void()>& work) = 0;
};

}  // namespace aesbench
#pragma GCC visibility pop
