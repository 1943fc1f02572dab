#pragma once

#include "workload/workload.hpp"

namespace aesbench {

// Of a workload that keeps its order: stretches of it, spread from its start to its end, with about
// that many bytes in all. Its name and note say so. One that is small enough comes back whole.
Workload excerpt_of(const Workload& whole, double bytes);

}  // namespace aesbench
