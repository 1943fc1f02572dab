#pragma once

#include <vector>

#include "qpu/kernels/graph.hpp"

namespace aesbench::qpu {

using Instructions = std::vector<Instruction>;

// List scheduling, tried `attempts` times with jittered priorities; the shortest result wins. It
// is the same on every host.
Instructions schedule(const Graph& graph, int attempts);

}  // namespace aesbench::qpu
