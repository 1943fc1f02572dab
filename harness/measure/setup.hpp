// From a case to the pass that it runs, and to the backend with its keys open.
#pragma once

#include "pass/feed.hpp"
#include "plan/plan.hpp"
#include "queue/arrivals.hpp"

namespace aesbench {

// It is the same for every backend.
PassShape pass_shape(const Case& what, std::uint64_t seed);

Feed open_feed(const Case& what, const SeededKeys& keys);

// These two are for a case with an offer. Each thread gets an equal share of it.
double offered_pass_seconds(const Case& what);
Arrivals arrivals_of(const Case& what, std::uint64_t seed);

// The least pass that uses every key.
Pass block_under_each_key(const Case& what, const SeededKeys& keys);

// Tries a few of the keys, and throws Unavailable if all of them would not fit in `memory_bytes`.
void check_keys_fit(const Case& what, std::uint64_t memory_bytes);

}  // namespace aesbench
