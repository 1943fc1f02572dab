// What `profile` and `capacity` run on: every backend that has hardware here, and no model.
#pragma once

#include <string>
#include <vector>

#include "aesbench/sweep.hpp"

namespace aesbench {

// A CPU or an engine counts even under an emulator, so that the commands can be tried there.
bool is_hardware(const Device& device);

struct HardwareChoice {
  // The options, with the backends and settings filled in. A plan of them may still hold models.
  PlanOptions options;
  // Why any backend that the user named cannot take part.
  std::vector<std::string> reasons_for_absence = {};
};

// Throws InputError.
HardwareChoice choose_hardware(const Backends& backends, const PlanOptions& given);

}  // namespace aesbench
