#include "measure/extrapolation.hpp"

#include <gtest/gtest.h>

#include <random>

#include "aesbench/burst.hpp"
#include "workload/mix.hpp"

namespace aesbench {
namespace {

// A device that pays for each burst, each launch of up to 4 KiB, each message, and each begun 64
// bytes. In CBC it takes a burst's messages eight at a time, and waits for the longest of them.
struct Model {
  static std::uint64_t cycles_of(std::span<const MessageShape> burst, Cipher cipher) {
    std::vector<std::size_t> lengths;
    for (const MessageShape& message : burst) lengths.push_back(message.bytes);
    std::ranges::sort(lengths, std::greater());
    const std::size_t lanes = cipher.mode == Mode::cbc ? wave : 1;
    std::uint64_t cycles = 5000 + 300 * burst.size() + 200 * ((total_bytes(burst) + 4095) / 4096);
    for (std::size_t i = 0; i < lengths.size(); i += lanes) {
      cycles += 40 * lanes * ((lengths[i] + 63) / 64);
    }
    return cycles;
  }

  PassCost operator()(const PassShape& shape) {
    PassCost pass{{}, {}, total_bytes(shape.messages)};
    std::uint64_t cycles = 0;
    for (std::span rest = shape.messages; !rest.empty();) {
      const auto burst = rest.first(std::min(shape.burst, rest.size()));
      cycles += cycles_of(burst, shape.cipher);
      pass.burst_seconds.push_back(static_cast<double>(cycles_of(burst, shape.cipher)));
      rest = rest.subspan(burst.size());
    }
    for (const MessageShape& message : shape.messages) {
      EXPECT_TRUE(message.key < shape.keys &&
                  run_bytes(shape.cipher, message.bytes) == message.bytes);
    }
    pass.cost = {.cycles = cycles, .seconds = static_cast<double>(cycles)};
    bytes_run += pass.run_bytes;
    return pass;
  }

  static constexpr std::size_t wave = 8;
  std::uint64_t bytes_run = 0;
};

PassShape random_shape(std::mt19937_64& random) {
  Mix mix(1 + random() % 4);
  for (MixPart& part : mix)
    part = {1 + random() % (std::size_t{64} << random() % 14),
            1 + random() % (random() % 4 == 0 ? 500 : 9)};
  PassShape shape{.cipher = {random() % 2 == 0 ? Mode::cbc : Mode::ctr, 128},
                  .keys = static_cast<std::size_t>(1 + random() % 4),
                  .burst = std::size_t{1} << random() % 12};
  shape.messages = deal_messages(workload_of(mix), 4 + random() % 3000, shape.keys, random());
  for (MessageShape& message : shape.messages)
    message.bytes = run_bytes(shape.cipher, message.bytes);
  return shape;
}

TEST(Extrapolation, StaysWithinTwoPercentAndSavesMostOfTheWork) {
  std::mt19937_64 random(1);
  std::uint64_t all_bytes = 0;
  std::uint64_t bytes_run = 0;
  for (int i = 0; i < 200; ++i) {
    const PassShape shape = random_shape(random);
    const Budget budget{.exact_bytes = 64 << 10,
                        .period_bytes = 4096,
                        .exact_messages = 200,
                        .wave_messages = shape.cipher.mode == Mode::cbc ? Model::wave : 1};
    Model model;
    const PassCost found = cost_within_budget(shape, budget, std::ref(model));
    const PassCost exact = Model()(shape);
    const double seconds = found.cost.seconds.value_or(0);
    EXPECT_NEAR(seconds / exact.cost.seconds.value_or(0), 1, found.is_scaled ? 0.02 : 0) << i;
    EXPECT_NEAR(static_cast<double>(found.cost.cycles.value_or(0)), seconds, 1e-4 * seconds);
    EXPECT_EQ(found.burst_seconds.size(), shape.bursts());
    // At worst it climbs a whole ladder in vain.
    EXPECT_LE(model.bytes_run, 2 * exact.run_bytes) << i;
    all_bytes += exact.run_bytes;
    bytes_run += model.bytes_run;
  }
  EXPECT_LT(bytes_run, all_bytes / 4);
}

}  // namespace
}  // namespace aesbench
