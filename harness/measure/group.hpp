// A group is a run of cases that can use the very same buffers, or else one case. Its cases take
// turns, a repetition each, so that drift hits them all alike.
#pragma once

#include <span>
#include <vector>

#include "measure/sweep.hpp"

namespace aesbench {

// Of one or more cases.
std::span<const Case> first_group(std::span<const Case> cases);

// An outcome for each case, in order. Whatever goes wrong in a case stays in its own outcome.
std::vector<Outcome> measure_group(std::span<const Case> cases, Bench& bench,
                                   const SweepListener& listener);

}  // namespace aesbench
