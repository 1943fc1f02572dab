// List scheduling. An attempt gives every node a priority, and fills one instruction after another
// with the most urgent nodes that fit. The priorities are jittered, and the shortest attempt wins.
#pragma once

#include "qpu/compiler/graph/graph.hpp"

namespace aesbench::qpu {

// The result is the same on every host. Only the first `window` nodes that still wait may go, so a
// small one keeps few values alive.
Instructions schedule(const Graph& graph, int attempts, std::size_t window = SIZE_MAX);

}  // namespace aesbench::qpu
