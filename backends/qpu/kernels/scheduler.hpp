#pragma once

#include <vector>

#include "qpu/kernels/graph.hpp"

namespace aesbench::qpu {

using Instructions = std::vector<Instruction>;

// List scheduling, tried `attempts` times with jittered priorities; the shortest result wins. It
// is the same on every host. Only the first `window` nodes that still wait may go, so a small one
// keeps few values alive.
Instructions schedule(const Graph& graph, int attempts, std::size_t window = SIZE_MAX);

}  // namespace aesbench::qpu
