#include "measure/extrapolation.hpp"

#include <gtest/gtest.h>

#include <random>

#include "aesbench/burst.hpp"
#include "workload/mix.hpp"

namespace aesbench {
namespace {

// A device that pays for each burst, each message, and each begun 64 bytes.
struct Model {
  PassCost operator()(const PassShape& shape) {
    PassCost pass{{.cycles = 0, .seconds = 0}, {}, total_bytes(shape.messages)};
    for (std::size_t i = 0; i < shape.messages.size(); ++i) {
      const bool begins_burst = i % shape.burst == 0;
      const std::uint64_t cycles =
          (begins_burst ? 5000 : 0) + 300 + 40 * ((shape.messages[i].bytes + 63) / 64);
      if (begins_burst) pass.burst_seconds.push_back(0);
      pass.burst_seconds.back() += static_cast<double>(cycles);
      pass.cost.seconds = pass.cost.seconds.value_or(0) + static_cast<double>(cycles);
      pass.cost.cycles = pass.cost.cycles.value_or(0) + cycles;
      EXPECT_LT(shape.messages[i].key, shape.keys);
      EXPECT_EQ(run_bytes(shape.cipher, shape.messages[i].bytes), shape.messages[i].bytes);
    }
    bytes_run += pass.run_bytes;
    return pass;
  }

  std::uint64_t bytes_run = 0;
};

PassShape random_shape(std::mt19937_64& random) {
  Mix mix(1 + random() % 4);
  for (MixPart& part : mix)
    part = {1 + random() % (std::size_t{64} << random() % 14), 1 + random() % 9};
  PassShape shape{.cipher = {random() % 2 == 0 ? Mode::cbc : Mode::ctr, 128},
                  .keys = static_cast<std::size_t>(1 + random() % 4),
                  .burst = std::size_t{1} << random() % 12};
  shape.messages = deal_messages(workload_of(mix), 4 + random() % 3000, shape.keys, random());
  for (MessageShape& message : shape.messages)
    message.bytes = run_bytes(shape.cipher, message.bytes);
  return shape;
}

TEST(Extrapolation, StaysWithinTwoPercentAndNearTheBudget) {
  const Budget budget{.exact_bytes = 64 << 10, .period_bytes = 4096, .exact_messages = 200};
  std::mt19937_64 random(1);
  int scaled = 0;
  for (int i = 0; i < 200; ++i) {
    const PassShape shape = random_shape(random);
    if (!needs_scaling(shape, budget)) continue;
    ++scaled;
    Model model;
    const PassCost found = extrapolate(shape, budget, std::ref(model));
    const PassCost exact = Model()(shape);
    EXPECT_NEAR(found.cost.seconds.value_or(0) / exact.cost.seconds.value_or(0), 1, 0.02) << i;
    EXPECT_NEAR(static_cast<double>(found.cost.cycles.value_or(0)), found.cost.seconds.value_or(0),
                1e-4 * found.cost.seconds.value_or(0));
    EXPECT_EQ(found.burst_seconds.size(), shape.bursts());
    // At worst five bursts, each from two runs.
    EXPECT_LE(model.bytes_run, 10 * budget.exact_bytes) << i;
  }
  EXPECT_GT(scaled, 150);
}

}  // namespace
}  // namespace aesbench
