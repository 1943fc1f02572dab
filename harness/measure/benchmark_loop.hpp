// The only door to Google Benchmark. A static program has plain_loop.cpp behind it instead.
#pragma once

#include <cstdint>
#include <functional>

namespace aesbench {

// Runs that many passes and returns their seconds. It may throw.
using Batch = std::function<double(std::uint64_t passes)>;

// Grows the batch until it lasts `min_seconds`, and returns that last batch's size.
std::uint64_t run_until_long_enough(const Batch& batch, double min_seconds);

// Runs one batch of a size found before.
void run_again(const Batch& batch, std::uint64_t passes);

}  // namespace aesbench
