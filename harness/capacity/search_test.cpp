#include "capacity/search.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace aesbench::capacity {
namespace {

// Its tail is 1 s on an idle core, and grows as a queue's does.
struct ScriptedLibrary final : Library {
  double saturated_rate(Shape shape, unsigned threads) override {
    const auto burst = static_cast<double>(std::min<std::uint64_t>(shape.burst, 32));
    return of_one_core * burst / 32 * threads * (threads > 1 ? efficiency : 1);
  }
  Response under_load(Shape shape, unsigned threads, double rate, Length length) override {
    ++runs;
    const double load = rate / saturated_rate(shape, threads);
    if (load >= 1) return {};
    const double p99 = 1 / (1 - load);
    return {true, length == Length::full ? p99 + stall : p99, p99};
  }
  bool is_out_of_time() const override { return runs >= runs_in_time; }

  double of_one_core = 0.3;
  double efficiency = 1;
  double stall = 0;
  int runs = 0;
  int runs_in_time = 1000;
};

Answer answer_of(ScriptedLibrary& library, std::optional<double> p99, unsigned threads,
                 bool can_project = true) {
  const Limits limits{p99, {{1, 1}, {8, 1}, {32, 1}, {128, 1}}, threads, can_project};
  return search(library, limits).value_or(Answer{.shape = {0, 0}});
}

TEST(Capacity, FindsWhatTryingEveryNumberOfCoresWould) {
  for (const double of_one_core : {0.013, 0.3, 0.99, 7.0}) {
    for (const double p99 : {1.21, 2.05, 50.5}) {
      for (const unsigned threads : {1, 4, 1000}) {
        ScriptedLibrary library;
        library.of_one_core = of_one_core;
        library.efficiency = 0.8;
        const auto capacity = [&](unsigned cores) {
          return of_one_core * cores * (std::min(cores, threads) > 1 ? 0.8 : 1);
        };
        unsigned fewest = 1;
        while (capacity(fewest) <= 1 || 1 / (1 - 1 / capacity(fewest)) > p99) ++fewest;

        const Answer answer = answer_of(library, p99, threads);
        EXPECT_TRUE(answer.meets);
        EXPECT_EQ(answer.cores, fewest) << of_one_core << " " << p99 << " " << threads;
        EXPECT_EQ(answer.is_projected(), fewest > threads);
        EXPECT_NEAR(answer.headroom, capacity(fewest) - 1, 1e-9);
        EXPECT_EQ(answer.shape.burst, 32U);
        EXPECT_LT(library.runs, 35);
      }
    }
  }
}

TEST(Capacity, WithoutALatencyAsksOnlyForTheRate) {
  ScriptedLibrary library;
  EXPECT_EQ(answer_of(library, std::nullopt, 8).cores, 4U);
}

TEST(Capacity, NeverProjectsADeviceThatTheCoresShare) {
  ScriptedLibrary library;
  const Answer answer = answer_of(library, std::nullopt, 2, /*can_project=*/false);
  EXPECT_FALSE(answer.meets || answer.missed_through_noise);
  EXPECT_EQ(answer.cores, 2U);
  EXPECT_NEAR(answer.headroom, -0.4, 1e-9);
}

TEST(Capacity, SaysWhetherNoiseWasTheCause) {
  ScriptedLibrary too_slow;
  const Answer closest = answer_of(too_slow, 0.9, 8);
  EXPECT_FALSE(closest.meets || closest.missed_through_noise);
  EXPECT_NEAR(closest.response.p99.value_or(0), 1.1, 0.02);

  ScriptedLibrary stalling;
  stalling.stall = 100;
  const Answer noisy = answer_of(stalling, 2.05, 8);
  EXPECT_FALSE(noisy.meets);
  EXPECT_TRUE(noisy.missed_through_noise);
  EXPECT_EQ(noisy.cores, 7U);
  EXPECT_TRUE(is_better(noisy, closest));
}

TEST(Capacity, AddsCoresIfTheLongRunNeedsThem) {
  ScriptedLibrary library;
  library.stall = 0.2;
  const Answer answer = answer_of(library, 2.05, 8);
  EXPECT_TRUE(answer.meets);
  EXPECT_EQ(answer.cores, 8U);
}

TEST(Capacity, OutOfTimeStillGivesCoresThatWereSeenToMeetTheNeed) {
  ScriptedLibrary library;
  library.runs_in_time = 0;
  library.of_one_core = 30;
  const Answer answer = answer_of(library, 1.5, 8);
  EXPECT_TRUE(answer.meets);
  EXPECT_LE(library.runs, 3);
}

}  // namespace
}  // namespace aesbench::capacity
