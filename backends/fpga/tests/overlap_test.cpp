// Several bursts in flight on the burst ports.
#include "fpga/tests/trial.hpp"

namespace aesbench::fpga::burst_test {
namespace {

// A trial's messages, cut into bursts of one size.
class Bursts {
 public:
  Bursts(const Work& work, std::size_t burst, std::size_t depth)
      : trial(work),
        context(trial.open({.burst = burst, .depth = depth})),
        costs(work.lengths.size() / burst),
        messages_(trial.make_messages()),
        authentic_(messages_.size()),
        burst_(burst),
        depth_(depth) {}

  void submit(std::size_t index) {
    context->submit({std::span(messages_).subspan(index * burst_, burst_),
                     std::span(authentic_).subspan(index * burst_, burst_), &costs[index]});
  }

  // Keeps the queue full, and gives the seconds that it all took.
  double run() {
    for (std::size_t submitted = 0, done = 0; done < costs.size(); ++done) {
      while (submitted < costs.size() && submitted - done < depth_) submit(submitted++);
      context->wait();
    }
    EXPECT_TRUE(trial.is_right());
    EXPECT_TRUE(all_authentic(authentic_));
    return context->model_clock()->elapsed() - set_up_;
  }

  double sum_of(std::optional<double> Cost::*part) const {
    double sum = 0;
    for (const Cost& cost : costs) sum += (cost.*part).value_or(0);
    return sum;
  }

  double launches() const {
    double sum = 0;
    for (const Cost& cost : costs) sum += counter(cost, "launches");
    return sum;
  }

  Trial trial;
  std::unique_ptr<BurstContext> context;
  std::vector<Cost> costs;

 private:
  std::vector<KeyedMessage> messages_;
  Data authentic_;
  std::size_t burst_;
  std::size_t depth_;
  double set_up_ = context->model_clock()->elapsed();
};

TEST(Overlap, GivesNoOutputBeforeTheWait) {
  Bursts bursts({"aes-128-gcm", times(8, 1504)}, 4, 2);
  bursts.submit(0);
  bursts.submit(1);
  for (const bool is_first : {true, false}) {
    EXPECT_FALSE(bursts.context->is_ready());
    EXPECT_FALSE(bursts.context->model_clock()->idle_for(1));
    EXPECT_TRUE(bursts.context->is_ready());
    EXPECT_EQ(bursts.trial.is_untouched(), is_first);
    EXPECT_FALSE(bursts.trial.is_right());
    bursts.context->wait();
  }
  EXPECT_TRUE(bursts.trial.is_right());
}

TEST(Overlap, HidesTheHostBehindTheDeviceOrTheDeviceBehindTheHost) {
  Work work{"aes-128-xts", times(64, 512)};
  Bursts one_at_a_time(work, 16, 1);
  const double each = one_at_a_time.run() / 4;
  const double host = one_at_a_time.costs[0].host_seconds.value_or(0);
  EXPECT_NEAR(each, one_at_a_time.costs[0].seconds.value_or(0), 1e-12);

  Bursts overlapped(work, 16, 2);
  EXPECT_NEAR(overlapped.run(), host + 4 * (each - host), 1e-12);
  // A burst's time includes its wait behind the one before.
  EXPECT_NEAR(overlapped.costs[2].seconds.value_or(0), 2 * (each - host), 1e-12);
  // The core waited for the first launch alone.
  EXPECT_NEAR(overlapped.sum_of(&Cost::launch_seconds), 220 / 100e6, 1e-12);

  work.settings = {{"host_call_cycles", "10020"}};
  EXPECT_NEAR(Bursts(work, 16, 2).run(), 4 * (host + 100e-6) + (each - host), 1e-12);
}

TEST(Overlap, JoinsBurstsIntoOneLaunchAndChargesEachCall) {
  Work work{"aes-128-gcm", imix(64), 5, Direction::decrypt};
  Bursts cheap(work, 4, 8);
  cheap.run();
  EXPECT_EQ(cheap.launches(), 4);

  work.settings = {{"host_call_cycles", "1020"}};
  Bursts dear(work, 4, 8);
  EXPECT_GT(dear.run(), 16 * 1020 / 100e6);
  EXPECT_NEAR(dear.sum_of(&Cost::host_seconds) - cheap.sum_of(&Cost::host_seconds),
              16 * 1000 / 100e6, 1e-12);
}

TEST(Overlap, JoinsEveryCbcStreamUntilTheyFillTheCore) {
  const Work work{"aes-128-cbc", times(8, 320)};
  Bursts bursts(work, 1, 4);
  bursts.run();
  EXPECT_EQ(bursts.launches(), 2);
}

TEST(Overlap, KeepsEachBurstsKeysWhenTheyOutnumberTheSlots) {
  for (const char* cipher : {"aes-128-gcm", "aes-256-cbc"}) {
    Bursts bursts({cipher, times(96, 112), 7, Direction::encrypt, {{"slots", "3"}}}, 24, 2);
    bursts.run();
    for (const Cost& cost : bursts.costs) EXPECT_EQ(counter(cost, "key_changes"), 7);
  }
}

// Submits bursts of 1 to 9 messages, with at most `depth` in flight, and gives their verdicts.
Data run_ragged(const Trial& trial, std::span<const KeyedMessage> messages, std::size_t depth) {
  const auto context = trial.open({.burst = 9, .depth = depth});
  Data authentic(messages.size(), 2);
  std::size_t in_flight = 0;
  for (std::size_t first = 0, turn = 0; first < messages.size(); ++turn) {
    const std::size_t count = std::min(1 + turn * 5 % 9, messages.size() - first);
    context->submit({messages.subspan(first, count), std::span(authentic).subspan(first, count)});
    first += count;
    // A poll starts a batch that is not yet full.
    const bool is_early = turn % 7 == 0 && context->is_ready();
    if (++in_flight == depth || is_early) {
      context->wait();
      --in_flight;
    }
  }
  for (; in_flight > 0; --in_flight) context->wait();
  return authentic;
}

TEST(Overlap, GivesTheRightBytesForRaggedBurstsUnderManyKeys) {
  for (const auto& [cipher, form, granule] : {std::tuple("aes-256-gcm", "full", 1),
                                              {"aes-128-ctr", "full", 1},
                                              {"aes-256-xts", "full", 1},
                                              {"aes-192-cbc", "full", 16},
                                              {"aes-128-gcm", "gcm128", 1},
                                              {"aes-128-xts", "xts128", 1}}) {
    std::vector<std::size_t> lengths(90);
    for (std::size_t i = 0; i < lengths.size(); ++i) {
      lengths[i] = (16 + i * i * 37 % 600) / granule * granule;
    }
    for (const Direction direction : both_ways) {
      for (const auto& [depth, slots] : {std::pair(3, "256"), {16, "256"}, {5, "4"}}) {
        SCOPED_TRACE(testing::Message() << cipher << ", " << form << ", depth " << depth);
        Trial trial({cipher, lengths, 23, direction, {{"form", form}, {"slots", slots}}});
        EXPECT_EQ(run_ragged(trial, trial.make_messages(), depth), Data(lengths.size(), 1));
        EXPECT_TRUE(trial.is_right());
      }
    }
  }
}

TEST(Overlap, RejectsAndZeroesOnlyTheForgedPackets) {
  for (const char* slots : {"256", "4"}) {
    Trial trial({"aes-128-gcm", imix(70), 9, Direction::decrypt, {{"slots", slots}}});
    const std::vector<KeyedMessage> messages = trial.make_messages();
    Data expected(messages.size(), 1);
    for (const std::size_t forged : {0, 15, 16, 17, 41, 69}) {
      trial.forge(messages[forged].message);
      expected[forged] = 0;
    }
    EXPECT_EQ(run_ragged(trial, messages, 8), expected);
    EXPECT_TRUE(trial.has_right_text());
  }
}

TEST(OverlapSlow, FillsABurstsNextRingWhileTheEngineHasItsLast) {
  const Work work{"aes-128-ctr", times(10'000, 5)};
  Bursts overlapped(work, 10'000, 2);
  EXPECT_LT(overlapped.run(), 0.98 * Bursts(work, 10'000, 1).run());
}

}  // namespace
}  // namespace aesbench::fpga::burst_test
