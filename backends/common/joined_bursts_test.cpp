#include "common/joined_bursts.hpp"

#include <gtest/gtest.h>

#include <array>

namespace aesbench::common {
namespace {

using Sizes = std::vector<std::size_t>;

// A launch takes ten seconds, and a call one. It rejects the messages under key 1.
class SlowLaunches final : public BurstContext {
 public:
  void submit(const Burst& burst) override {
    if (breaks) {
      running_.clear();
      throw DeviceError("broken");
    }
    clock.spend(1);
    free_at_ = std::max(free_at_, clock.now()) + 10;
    running_.emplace_back(burst, free_at_);
    launches.push_back(burst.messages.size());
  }

  bool is_ready() override { return running_.front().second <= clock.now(); }

  void wait() override {
    const auto [burst, end] = running_.front();
    running_.pop_front();
    clock.wait_until(end);
    for (std::size_t i = 0; i < burst.messages.size(); ++i) {
      burst.authentic[i] = burst.messages[i].key == 1 ? 0 : 1;
    }
    *burst.cost = {
        .kernel_seconds = 10, .cycles = 7, .counters = {{"launches", 1}}, .host_seconds = 1};
  }

  ModelClock* model_clock() override { return &clock; }

  ModelClock clock;
  Sizes launches;
  bool breaks = false;

 private:
  std::deque<std::pair<Burst, double>> running_;
  double free_at_ = 0;
};

class Joined : public testing::Test {
 protected:
  void open(const Joining& joining) {
    auto owned = std::make_unique<SlowLaunches>();
    device = owned.get();
    context = join_bursts(std::move(owned), joining);
  }

  // Each burst has two messages.
  void submit(std::size_t bursts) {
    for (; bursts > 0; --bursts, ++submitted) {
      context->submit({std::span(messages).subspan(2 * submitted, 2),
                       std::span(verdicts).subspan(2 * submitted, 2), &costs.at(submitted)});
    }
  }

  void wait(std::size_t bursts) {
    for (; bursts > 0; --bursts) context->wait();
  }

  std::array<KeyedMessage, 16> messages{};
  std::array<std::uint8_t, 16> verdicts{};
  std::array<Cost, 8> costs{};
  std::size_t submitted = 0;
  SlowLaunches* device = nullptr;
  std::unique_ptr<BurstContext> context;
};

TEST_F(Joined, ABatchStartsWhenItIsFullOrWaitedFor) {
  open({.bursts = 3});
  submit(8);
  EXPECT_EQ(device->launches, (Sizes{6, 6}));
  wait(6);
  EXPECT_EQ(device->launches, (Sizes{6, 6}));
  wait(2);
  EXPECT_EQ(device->launches, (Sizes{6, 6, 4}));
}

TEST_F(Joined, NoBurstTakesABatchPastItsMessages) {
  open({.bursts = 8, .messages = 5});
  submit(5);
  wait(5);
  EXPECT_EQ(device->launches, (Sizes{4, 4, 2}));
}

TEST_F(Joined, APollStartsABatchOnlyOnAnIdleDevice) {
  open({.bursts = 8});
  for (int i = 0; i < 4; ++i) {
    submit(1);
    EXPECT_FALSE(context->is_ready());
  }
  device->clock.spend(10);
  EXPECT_TRUE(context->is_ready());
  wait(1);
  EXPECT_FALSE(context->is_ready());
  EXPECT_EQ(device->launches, (Sizes{2, 6}));
}

TEST_F(Joined, EachVerdictGoesToItsOwnMessage) {
  open({.bursts = 3});
  messages[3].key = 1;
  submit(3);
  wait(3);
  EXPECT_EQ(verdicts, (std::array<std::uint8_t, 16>{1, 1, 1, 0, 1, 1}));
}

TEST_F(Joined, EveryCallIsPaidForAndEachLaunchOnce) {
  open({.bursts = 4, .call_seconds = 1});
  submit(8);
  wait(8);
  // The second batch is gathered while the first runs.
  EXPECT_EQ(device->clock.elapsed(), 4 + 10 + 10);
  CostSum sum;
  for (const Cost& cost : costs) sum.add(cost);
  EXPECT_EQ(sum.total().host_seconds, 8);
  EXPECT_EQ(sum.total().kernel_seconds, 20);
  EXPECT_EQ(sum.total().cycles, 14U);
  EXPECT_EQ(sum.total().counters.at(0).value, 2);
}

TEST_F(Joined, AnErrorLeavesNothingInFlight) {
  open({.bursts = 2});
  submit(3);
  device->breaks = true;
  EXPECT_THROW(submit(1), DeviceError);
  device->breaks = false;
  submit(1);
  wait(1);
  EXPECT_EQ(device->launches, (Sizes{4, 2}));
  EXPECT_EQ(verdicts, (std::array<std::uint8_t, 16>{0, 0, 0, 0, 0, 0, 1, 1}));
}

}  // namespace
}  // namespace aesbench::common
