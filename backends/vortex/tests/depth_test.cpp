// Several bursts in flight: what overlaps, what is joined, and what each step is charged.
#include <deque>

#include "vortex/tests/burst_cases.hpp"

namespace aesbench::vortex {
namespace {

constexpr Direction encrypt = Direction::encrypt;
constexpr double rounding = 1e-12;  // seconds

Samples sectors(size_t count) {
  Samples samples({Mode::xts, 128}, 2);
  while (samples.messages.size() < count) samples.add(512);
  return samples;
}

struct Finished {
  std::vector<Cost> costs;
  double seconds = 0;
};

// Keeps `depth` bursts in flight, as the harness does.
Finished run_in_flight(BurstContext& context, std::deque<SampleBurst>& work, size_t depth) {
  Finished finished;
  size_t submitted = 0;
  for (size_t oldest = 0; oldest < work.size(); ++oldest) {
    while (submitted < std::min(work.size(), oldest + depth)) {
      context.submit(work[submitted++].burst());
    }
    context.wait();
    EXPECT_TRUE(work[oldest].is_right()) << "burst " << oldest << " at depth " << depth;
    finished.costs.push_back(work[oldest].cost);
  }
  finished.seconds = context.model_clock()->elapsed();
  return finished;
}

// So many copies of one burst.
Finished run_in_flight(const Samples& samples, size_t bursts, size_t depth, const Values& values) {
  std::deque<SampleBurst> work;
  while (work.size() < bursts) work.emplace_back(samples, encrypt);
  return run_in_flight(*open_for("tuned", samples, encrypt, values, depth), work, depth);
}

// No two are alike. Some have a message that is longer than a launch of 4 KiB.
std::vector<Samples> ragged_bursts(Cipher cipher, size_t bursts, size_t keys) {
  Samples samples(cipher, keys);
  std::vector<Samples> all;
  while (all.size() < bursts) {
    samples.messages.clear();
    for (size_t count = 1 + samples.random() % 5; count > 0; --count) {
      const size_t bytes = samples.random() % 600;
      samples.add(bytes, bytes % 21).key = samples.random() % keys;
    }
    if (all.size() % 4 == 1) samples.add(5000);
    all.push_back(samples);
  }
  return all;
}

const Values small_launches = {{"cores", "1"}, {"isa", "zbkc"}, {"launch_bytes", "4K"}};

TEST(Depth, RaggedBurstsUnderManyKeysAreRightInEveryMode) {
  for (const Mode mode : {Mode::ecb, Mode::cbc, Mode::ctr, Mode::xts, Mode::gcm}) {
    const std::vector<Samples> bursts = ragged_bursts({mode, 128}, 9, 40);
    for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
      for (const auto& [kernel, depth] : {std::pair{"tuned", 2}, {"tuned", 5}, {"ttable", 32}}) {
        SCOPED_TRACE(to_string(mode) + ' ' + to_string(direction));
        std::deque<SampleBurst> work;
        for (const Samples& samples : bursts) work.emplace_back(samples, direction);
        run_in_flight(*open_for(kernel, bursts[0], direction, small_launches, depth), work, depth);
      }
    }
  }
}

TEST(Depth, ABadTagSpoilsOnlyItsOwnMessage) {
  constexpr Direction decrypt = Direction::decrypt;
  const std::vector<Samples> bursts = ragged_bursts({Mode::gcm, 256}, 9, 7);
  for (const size_t depth : {2, 8}) {
    std::deque<SampleBurst> work;
    for (const Samples& samples : bursts) work.emplace_back(samples, decrypt);
    for (const size_t i : {1, 2, 4, 8}) work[i].forge_tag(bursts[i].messages.size() - 1);
    run_in_flight(*open_for("tuned", bursts[0], decrypt, small_launches, depth), work, depth);
  }
}

TEST(Depth, TheHostsWorkHidesBehindAKernelButCopiesDoNot) {
  const Values values = {{"cores", "1"}, {"task_us", "2"}, {"link_mbps", "100"}};
  const Cost alone = checked_burst("tuned", sectors(16), encrypt, values);
  ASSERT_LT(*alone.host_seconds, *alone.kernel_seconds - *alone.launch_seconds);

  const Finished finished = run_in_flight(sectors(16), 6, 2, values);
  EXPECT_NEAR(finished.seconds,
              *alone.host_seconds + 6 * (*alone.copy_seconds + *alone.kernel_seconds), rounding);
  for (const Cost& cost : finished.costs) {
    EXPECT_EQ(cost.kernel_seconds, alone.kernel_seconds);
    EXPECT_EQ(cost.copy_seconds, alone.copy_seconds);
    EXPECT_EQ(cost.host_seconds, alone.host_seconds);
    EXPECT_TRUE(cost.host_copies);
  }
  // A burst waits for the one before it.
  EXPECT_NEAR(*finished.costs[3].seconds, 2 * (*alone.copy_seconds + *alone.kernel_seconds),
              rounding);
}

TEST(Depth, ASlowHostHidesAllButTheLastKernel) {
  const Values values = {{"cores", "1"}, {"task_us", "1000"}};
  const Cost alone = checked_burst("tuned", sectors(16), encrypt, values);
  const double running = *alone.kernel_seconds - *alone.launch_seconds;
  EXPECT_NEAR(run_in_flight(sectors(16), 6, 2, values).seconds, 6 * *alone.seconds - 5 * running,
              rounding);
}

TEST(Depth, HalfOfTheBurstsShareALaunchAndEachCallCounts) {
  const Values values = {{"cores", "1"}, {"call_us", "7"}};
  CostSum sum;
  for (const Cost& cost : run_in_flight(sectors(4), 12, 8, values).costs) sum.add(cost);
  const Cost joined = sum.total();
  const Cost alone = checked_burst("tuned", sectors(16), encrypt, values);
  EXPECT_EQ(counter_of(joined, "launches"), 3);
  EXPECT_EQ(cycles_of(joined), 3 * cycles_of(alone));
  EXPECT_NEAR(*joined.host_seconds, 3 * *alone.host_seconds + 9 * 7e-6, rounding);
}

TEST(Depth, OutputComesOnlyWithTheWait) {
  const Samples samples = sectors(4);
  const auto context = open_for("tuned", samples, encrypt, {{"cores", "1"}}, 2);
  SampleBurst first(samples, encrypt), second(samples, encrypt);
  context->submit(first.burst());
  context->submit(second.burst());
  EXPECT_FALSE(context->is_ready());
  EXPECT_FALSE(context->model_clock()->idle_for(1));
  EXPECT_TRUE(context->is_ready());
  EXPECT_TRUE(first.is_untouched());

  context->wait();
  EXPECT_TRUE(first.is_right());
  EXPECT_TRUE(second.is_untouched());
  EXPECT_FALSE(context->is_ready());
  context->wait();
  EXPECT_TRUE(second.is_right());
}

TEST(Depth, PollingTakesABurstThroughItsLaunches) {
  const Samples samples = sectors(24);
  const Values values = {{"cores", "1"}, {"launch_bytes", "4K"}};
  const auto context = open_for("tuned", samples, encrypt, values, 2);
  SampleBurst work(samples, encrypt);
  context->submit(work.burst());
  int wakings = 0;
  for (; !context->is_ready(); ++wakings) ASSERT_FALSE(context->model_clock()->idle_for(1));
  context->wait();
  EXPECT_EQ(wakings, 3);
  EXPECT_TRUE(work.is_right());
  EXPECT_NEAR(*work.cost.seconds, *checked_burst("tuned", samples, encrypt, values).seconds,
              rounding);
}

TEST(Depth, ARefusalLeavesNothingInFlight) {
  Samples samples({Mode::gcm, 128}, 1);
  samples.add(100);
  const auto context = open_for("tuned", samples, encrypt, {{"cores", "1"}}, 2);
  SampleBurst dropped(samples, encrypt), later(samples, encrypt);
  Block tag;
  const std::vector<uint8_t> long_iv(65537);
  const KeyedMessage refused{{.iv = long_iv, .additional_data = {}, .tag = tag}};
  uint8_t verdict = 0;

  context->submit(dropped.burst());
  EXPECT_THROW(context->submit({{&refused, 1}, {&verdict, 1}}), Unsupported);
  context->run(later.burst());
  EXPECT_TRUE(later.is_right());
  EXPECT_TRUE(dropped.is_untouched());
}

TEST(Depth, OnlyTheKernelsThatTakeBurstsHaveIt) {
  const Settings settings(backend().info().settings);
  for (const Kernel& kernel : backend().info().kernels) {
    EXPECT_EQ(backend().probe(kernel.name, settings).finishes_in_the_call,
              kernel.name == "native" || kernel.name == "software");
  }
  const Values own = {{"program", TEST_SOURCE_DIR "/tests/release-1-example.elf"}};
  const Request request = request_for("tuned", "aes-128-ecb", encrypt, own);
  EXPECT_TRUE(backend().load(request.settings)->probe("tuned", settings).finishes_in_the_call);
}

}  // namespace
}  // namespace aesbench::vortex
