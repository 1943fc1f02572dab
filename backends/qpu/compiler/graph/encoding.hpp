// From a full timetable to instructions. Each temporary gets the lowest register of its file that
// is free for as long as it lives, and then each row gives its fields.
#pragma once

#include "qpu/compiler/graph/timetable.hpp"

namespace aesbench::qpu {

// Empty if the registers run out.
std::optional<Instructions> instructions_of(Timetable table);

}  // namespace aesbench::qpu
