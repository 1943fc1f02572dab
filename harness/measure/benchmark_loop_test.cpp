// Google Benchmark answers these in a usual build, and plain_loop.cpp in a static one.
#include "measure/benchmark_loop.hpp"

#include <gtest/gtest.h>

#include <stdexcept>
#include <vector>

namespace aesbench {
namespace {

using BatchSizes = std::vector<std::uint64_t>;

BatchSizes batches_until_a_second(double seconds_of_a_pass) {
  BatchSizes sizes;
  const Batch batch = [&](std::uint64_t passes) {
    sizes.push_back(passes);
    return seconds_of_a_pass * static_cast<double>(passes);
  };
  const std::uint64_t last = run_until_long_enough(batch, 1);
  EXPECT_EQ(last, sizes.back());
  return sizes;
}

TEST(BenchmarkLoop, GrowsTenfoldAndThenAimsPastTheLeastTime) {
  EXPECT_EQ(batches_until_a_second(0.002), (BatchSizes{1, 10, 100, 700}));
  EXPECT_EQ(batches_until_a_second(0.3), (BatchSizes{1, 5}));
  EXPECT_EQ(batches_until_a_second(0.99), (BatchSizes{1, 2}));
  EXPECT_EQ(batches_until_a_second(1), (BatchSizes{1}));
}

TEST(BenchmarkLoop, EndsThoughTheClockStandsStill) {
  EXPECT_GE(batches_until_a_second(0).back(), 1'000'000'000U);
}

TEST(BenchmarkLoop, RunsAKnownBatchOnce) {
  BatchSizes sizes;
  const Batch batch = [&](std::uint64_t passes) {
    sizes.push_back(passes);
    return 0.5;
  };
  run_again(batch, 37);
  EXPECT_EQ(sizes, BatchSizes{37});
}

TEST(BenchmarkLoop, PassesOnAFailure) {
  const Batch failing = [](std::uint64_t) -> double { throw std::range_error("it failed"); };
  EXPECT_THROW(run_until_long_enough(failing, 1), std::range_error);
}

}  // namespace
}  // namespace aesbench
