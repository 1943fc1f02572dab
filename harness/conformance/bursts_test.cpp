// Faults that only a backend's own bursts can have, laid over the `openssl` backend.
#include <gtest/gtest.h>

#include "aesbench/sweep.hpp"
#include "conformance/conformance.hpp"
#include "pass/fake_backend.hpp"

namespace aesbench {
namespace {

class FaultyBursts final : public BurstContext {
 public:
  FaultyBursts(std::unique_ptr<BurstContext> real, std::string fault)
      : real_(std::move(real)), fault_(std::move(fault)) {}

  void submit(const Burst& burst) override {
    std::vector<KeyedMessage> messages(burst.messages.begin(), burst.messages.end());
    if (fault_ == "first key") {
      for (KeyedMessage& keyed : messages) keyed.key = messages[0].key;
    }
    if (fault_ == "drops last" || (fault_ == "drops empty" && messages.back().message.bytes == 0)) {
      messages.pop_back();
    }
    if (fault_ == "no additional data") messages.back().message.additional_data = {};
    real_->run({messages, burst.authentic});
    for (std::size_t i = 0; i < messages.size(); ++i)
      spoil(messages[i].message, burst.authentic[i]);
    if (fault_ == "one verdict") std::ranges::fill(burst.authentic, all_authentic(burst.authentic));
    if (fault_ == "says all is well") std::ranges::fill(burst.authentic, 1);
    if (burst.cost != nullptr) *burst.cost = cost_of(burst);
  }

  std::optional<Budget> budget() const override { return Budget{64 << 10, 4096}; }

 private:
  // A launch of 1 ms, and 1 ns a byte.
  static Cost cost_of(const Burst& burst) {
    double seconds = 1e-3;
    for (const KeyedMessage& keyed : burst.messages) {
      seconds += 1e-9 * static_cast<double>(keyed.message.bytes);
    }
    return {.seconds = seconds};
  }

  void spoil(const Message& message, std::uint8_t authentic) const {
    if (fault_ == "leaks" && authentic == 0 && message.bytes > 0) message.out[0] = 1;
    if (fault_ == "rounds up" && message.bytes % block_bytes != 0) message.out[message.bytes] ^= 1;
    if (fault_ == "long tag" && message.tag.size() < 16) *message.tag.end() ^= 1;
  }

  std::unique_ptr<BurstContext> real_;
  std::string fault_;
};

class FaultyBackend final : public Backend {
 public:
  FaultyBackend()
      : Backend({"faulty",
                 "",
                 {{"k", "", {Mode::gcm, Mode::xts}, {128}}},
                 {Setting::text("fault", "", "")}}),
        builtin_(builtin_backends()) {}

  Device probe(const std::string&, const Settings&) const override {
    return {"", Timing::simulated};
  }
  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    const std::string& fault = request.settings.text("fault");
    if (fault == "no bursts" && !request.demand.is_lone()) throw Unsupported("no bursts");
    return std::make_unique<FaultyBursts>(
        find_target(builtin_, "openssl").open(request.cipher, request.direction, keys), fault);
  }

 private:
  Backends builtin_;
};

struct Bursts : testing::Test {
  void SetUp() override {
    if (builtin_backends()[0]->info().kernels.empty()) GTEST_SKIP() << "openssl is left out";
    backends.push_back(std::make_unique<FaultyBackend>());
  }

  Backends backends;
};

const std::vector<Direction> both_ways = {Direction::encrypt, Direction::decrypt};

TEST_F(Bursts, ShowEachKindOfFault) {
  for (const std::string fault :
       {"none", "first key", "drops last", "drops empty", "no additional data", "one verdict",
        "says all is well", "leaks", "rounds up", "long tag", "no bursts"}) {
    Tally tally;
    check_random_cases(find_target(backends, "faulty", {"faulty.fault=" + fault}),
                       {{Mode::gcm, 128}}, both_ways, 1, tally);
    EXPECT_EQ(tally.failures.empty(), fault == "none") << fault;
    EXPECT_EQ(tally.bursts > 0, fault != "no bursts");
  }
}

TEST_F(Bursts, GiveAModelACostInGcmAndXts) {
  const auto rows = sweep(backends, {.workloads = {"esp-imix", "512"},
                                     .ciphers = {"aes-128-gcm,aes-128-xts"},
                                     .directions = {"both"}});
  ASSERT_EQ(rows.size(), 8U);
  for (const ResultRow& row : rows) {
    EXPECT_EQ(row["timing"], "extrapolated") << row["note"];
    const double launches = row.number("messages").value_or(0) / 32;
    EXPECT_NEAR(row.number("seconds").value_or(0),
                1e-3 * launches + 1e-9 * row.number("bytes").value_or(0), 1e-9);
  }
}

TEST_F(Bursts, TakeAPlainSizeInXtsInOneLaunch) {
  for (const ResultRow& row :
       sweep(backends, {.sizes = {"8200,10M"}, .ciphers = {"aes-128-xts"}})) {
    EXPECT_NEAR(row.number("seconds").value_or(0), 1e-3 + 1e-9 * row.number("bytes").value_or(0),
                1e-9);
  }
}

TEST(Conformance, LetsAKernelRefuseACornerButNotAWholeMode) {
  FakeClock clock;
  const Backends backends = fake_backends(clock);
  const auto tally_of = [&](const std::string& fault) {
    Tally tally;
    check_random_cases(find_target(backends, "card", {"card.fault=" + fault}), {{Mode::ctr, 128}},
                       both_ways, 1, tally);
    return tally;
  };
  const Tally picky = tally_of("picky");
  EXPECT_TRUE(picky.failures.empty());
  EXPECT_GT(picky.passed, 0U);
  EXPECT_GT(picky.refused, 0U);
  EXPECT_EQ(tally_of("refuses").failures.at(0),
            "it declares ctr, but refuses every message in that mode: not today");
}

}  // namespace
}  // namespace aesbench
