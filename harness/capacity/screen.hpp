#pragma once

#include <string>

#include "capacity/findings.hpp"

namespace aesbench::capacity {

// The verdict, the need, a line for each library, and what the figures leave out.
std::string screen_of(const Findings& findings, bool markdown);

}  // namespace aesbench::capacity
