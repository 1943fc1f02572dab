#include "queue/polling_loop.hpp"

#include <gmock/gmock.h>

#include "api/rates.hpp"
#include "measure/statistics.hpp"
#include "measure/sweep_fixture.hpp"

namespace aesbench {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

// Does no work. A burst is complete a fixed time after its submission, whatever else is in flight.
class FixedDelay final : public BurstContext {
 public:
  FixedDelay(FakeClock& clock, double seconds) : clock_(clock), seconds_(seconds) {}

  void submit(const Burst& burst) override {
    const bool stalls = sizes.size() == stalled_burst;
    due_.push_back(clock_.now + (stalls ? stall_seconds : seconds_));
    sizes.push_back(burst.messages.size());
  }
  bool is_ready() override {
    clock_.now += seconds_ / 1000;
    return clock_.now >= due_.front();
  }
  void wait() override {
    clock_.now = std::max(clock_.now, due_.front());
    due_.pop_front();
  }

  std::size_t stalled_burst = SIZE_MAX;
  double stall_seconds = 0;
  std::vector<std::size_t> sizes;

 private:
  FakeClock& clock_;
  double seconds_;
  std::deque<double> due_;
};

// Passes of a thousand messages, on a device that takes a second for each burst.
struct LoadedDevice {
  static constexpr std::size_t messages = 1000;

  LoadedDevice(double load, bool is_poisson, std::size_t burst = 1, std::size_t depth = 1,
               std::vector<std::size_t> burst_starts = {})
      : pass({.cipher = {},
              .messages = std::vector<MessageShape>(messages, {16}),
              .burst = burst,
              .burst_starts = std::move(burst_starts)},
             portable_reference),
        feed(std::make_unique<FixedDelay>(clock, 1), depth),
        loop(feed, {std::vector(messages, static_cast<float>(1 / load)), is_poisson, 1}, &clock) {}

  FixedDelay& device() const { return dynamic_cast<FixedDelay&>(feed.context()); }
  double at(unsigned permille) { return loop.latencies().at_permille(permille).value_or(0); }

  FakeClock clock;
  Pass pass;
  Feed feed;
  PollingLoop loop;
};

TEST(PollingLoop, WaitsAsLongAsQueueingTheorySays) {
  for (const double load : {0.3, 0.7, 0.9}) {
    LoadedDevice queue(load, /*is_poisson=*/true);
    queue.loop.serve(queue.pass, load > 0.8 ? 3000 : 300);
    const double mean_wait = queue.loop.latencies().mean() - 1;
    const double of_md1 = load / (2 * (1 - load));  // Pollaczek and Khinchine
    EXPECT_NEAR(mean_wait / of_md1, 1, 0.03) << load;
    EXPECT_NEAR(1 - queue.loop.idle_seconds() / queue.loop.seconds(), load, 0.01);
    EXPECT_FALSE(queue.loop.is_saturated());
  }
}

TEST(PollingLoop, CountsOneStallAgainstAllThatQueuedBehindIt) {
  LoadedDevice queue(0.5, /*is_poisson=*/false);
  queue.device().stalled_burst = 990;
  queue.device().stall_seconds = 500;
  for (int call = 0; call < 10; ++call) {
    queue.loop.serve(queue.pass, 1);
    queue.clock.now += 1e4;  // what happens between calls is nobody's latency
  }
  // The messages after it take 499 s, 498 s and so on, and most of them are in the next call. The
  // 99th percentile of 10,000 has a hundred above it.
  EXPECT_NEAR(queue.at(990), 400, 1);
  EXPECT_NEAR(queue.at(500), 1, 0.002);
  EXPECT_FALSE(queue.loop.is_saturated());
}

TEST(PollingLoop, TellsAnOverloadFromAStallThatItIsCatchingUpOn) {
  LoadedDevice overloaded(1.05, /*is_poisson=*/true);
  overloaded.loop.serve(overloaded.pass, 20);
  EXPECT_TRUE(overloaded.loop.is_saturated());

  LoadedDevice stalled(0.9, /*is_poisson=*/true);
  stalled.device().stalled_burst = 5;
  stalled.device().stall_seconds = 1e4;
  stalled.loop.serve(stalled.pass, 20);
  EXPECT_FALSE(stalled.loop.is_saturated());
}

TEST(PollingLoop, TakesWhatHasArrivedAndNeverWaitsForABurstToFill) {
  LoadedDevice trickle(0.5, /*is_poisson=*/false, /*burst=*/32);
  trickle.loop.serve(trickle.pass, 1);
  EXPECT_THAT(trickle.device().sizes, Each(1));

  LoadedDevice flood(64, /*is_poisson=*/false, /*burst=*/400);
  flood.loop.serve(flood.pass, 1);
  EXPECT_THAT(std::span(flood.device().sizes).first(3), ElementsAre(1, 64, 64));

  LoadedDevice more(1024, /*is_poisson=*/false, /*burst=*/400);
  more.loop.serve(more.pass, 1);
  EXPECT_THAT(more.device().sizes, ElementsAre(1, 400, 400, 199));
}

TEST(PollingLoop, SubmitsWhileEarlierBurstsAreInFlight) {
  LoadedDevice queue(4, /*is_poisson=*/false, /*burst=*/1, /*depth=*/8);
  queue.loop.serve(queue.pass, 1);
  EXPECT_NEAR(queue.at(990), 1, 0.01);
}

TEST(PollingLoop, NeverJoinsTwoRequestsOfADisk) {
  LoadedDevice queue(1 << 20, /*is_poisson=*/false, /*burst=*/900, /*depth=*/1, {0, 10, 100});
  queue.loop.serve(queue.pass, 2);
  EXPECT_THAT(queue.device().sizes, ElementsAre(1, 9, 90, 900, 10, 90, 900));
}

TEST(Latencies, AgreeWithTheSortedSamples) {
  std::mt19937_64 random(1);
  std::lognormal_distribution<double> spread(-10, 3);
  std::vector<double> samples;
  Latencies latencies;
  for (const std::size_t count : {1, 2, 99, 100, 999, 1000, 20'000}) {
    while (samples.size() < count)
      latencies.add(std::array{-samples.emplace_back(spread(random))}, 0);
    for (const unsigned permille : {500, 990, 999}) {
      const std::optional<double> exact = at_permille(samples, permille);
      ASSERT_EQ(latencies.at_permille(permille).has_value(), exact.has_value()) << count;
      EXPECT_NEAR(latencies.at_permille(permille).value_or(1) / exact.value_or(1), 1, 0.002);
    }
  }
}

// The fake backends take 1.1 ms for such a message.
PlanOptions loaded(const std::string& backend, const std::string& rates, const std::string& fault) {
  return {.backends = {backend},
          .workloads = {"100"},
          .bursts = {"1"},
          .messages = {"200"},
          .ciphers = {"aes-128-ctr"},
          .settings = {backend + ".fault=" + fault},
          .rates = {rates},
          .arrivals = "even"};
}

TEST_F(Sweep, UnderALoadGivesWhatWasCarriedAndNoLatencyPastSaturation) {
  measure.exact = true;
  for (const std::string backend : {"cpu", "card", "model"}) {
    const auto rows = run(loaded(backend, "400kbit/s,1kpps", "none"));
    ASSERT_EQ(rows.size(), 2U);
    EXPECT_EQ(rows[0].number("offered_messages_per_second"), 500);
    EXPECT_NEAR(rows[0].number("messages_per_second").value_or(0), 500, 2) << backend;
    EXPECT_NEAR(rows[0].number("latency_p99_seconds").value_or(0), 1.1e-3, 3e-6);
    EXPECT_EQ(rows[0]["timing"] == "simulated", backend == "model");
    EXPECT_EQ(rows[0]["cpu_seconds"] + rows[0]["cycles_per_byte"], "");

    EXPECT_NEAR(rows[1].number("messages_per_second").value_or(0), 1 / 1.1e-3, 5);
    EXPECT_THAT(rows[1]["counters"], HasSubstr("saturated=1"));
    EXPECT_EQ(rows[1]["latency_p50_seconds"] + rows[1]["latency_p99_seconds"], "");
    EXPECT_NE(identity(rows[0]), identity(rows[1]));
  }
}

TEST_F(Sweep, UnderALoadStillFindsWrongOutput) {
  measure.exact = true;
  for (const std::string backend : {"cpu", "model"}) {
    for (const std::string fault : {"wrong", "missing", "overrun", "lazy", "scribbles"}) {
      EXPECT_EQ(run(loaded(backend, "500pps", fault)).at(0)["status"], "failed") << fault;
    }
  }
}

TEST_F(Sweep, UnderALoadRefusesWhatWouldTakeTooLong) {
  EXPECT_THAT(run(loaded("cpu", "2pps", "none")).at(0)["note"], HasSubstr("one pass takes 100 s"));
  const ResultRow past_budget = run(loaded("model", "500pps", "none")).at(0);
  EXPECT_EQ(past_budget["status"], "unsupported");
  EXPECT_THAT(past_budget["note"], HasSubstr("--exact"));
}

TEST(Rates, AreReadAsPeopleWriteThem) {
  using enum Rate::Unit;
  const std::vector<std::pair<const char*, Rate>> spellings = {
      {"10Gbit/s", {1e10, bits}},   {"10 Gb/s", {1e10, bits}},     {"10gbps", {1e10, bits}},
      {"2.5GBit/s", {2.5e9, bits}}, {"500MB/s", {5e8, bytes}},     {"1MiB/s", {1 << 20, bytes}},
      {"2Mpps", {2e6, messages}},   {"1e6 pps", {1e6, messages}},  {"7msg/s", {7, messages}},
      {"3Mmsg/s", {3e6, messages}}, {"40 kpkt/s", {4e4, messages}}};
  for (const auto& [text, rate] : spellings) {
    EXPECT_THAT(parse_rate_range(text), ElementsAre(rate)) << text;
    EXPECT_THAT(parse_rate_range(to_string(rate)), ElementsAre(rate)) << text;
  }
  EXPECT_THAT(parse_rate_range("1Mpps..2Mpps:+500kpps"),
              ElementsAre(Rate{1e6, messages}, Rate{1.5e6, messages}, Rate{2e6, messages}));
  for (const char* text :
       {"10", "10G", "10gb/s", "10GBPS", "0pps", "-1pps", "fast", "1Mpps..1GB/s"}) {
    EXPECT_THROW(parse_rate_range(text), InputError) << text;
  }
}

}  // namespace
}  // namespace aesbench
