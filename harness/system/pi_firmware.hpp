// What a Raspberry Pi's firmware tells through `vcgencmd`, which members of the group video may
// run.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "aesbench/energy.hpp"

namespace aesbench {

// Gives the answer to a command, or an empty text if there is no firmware to ask.
using AskFirmware = std::function<std::string(const char* command)>;

std::string ask_vcgencmd(const char* command);

// The flags of `get_throttled`: the low bits tell of now, and those from 16 up of any time since
// the board started.
std::optional<std::uint32_t> throttle_flags(const AskFirmware& ask);

// The sum of a Pi 5's power rails. Null on other machines.
std::unique_ptr<EnergyMeter> pmic_meter(const AskFirmware& ask);

}  // namespace aesbench
