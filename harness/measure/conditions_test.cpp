// The batch, the cycles, the energy, and what a row says of how it was taken.
#include <fmt/format.h>

#include "measure/setup.hpp"
#include "measure/sweep_fixture.hpp"
#include "system/host.hpp"

namespace aesbench {
namespace {

const PlanOptions one_block{.backends = {"cpu"}, .sizes = {"16"}};

bool has(const std::string& text, const char* part) { return text.find(part) != text.npos; }

TEST_F(Sweep, LetsNoSlowStartFixTheBatch) {
  for (const std::size_t slow_messages : {1, 2, 3, 5}) {
    clock.delays.assign(slow_messages, 0.05);
    const ResultRow row = run(one_block)[0];
    EXPECT_GE(*row.number("iterations"), 20) << slow_messages;
    EXPECT_NEAR(*row.number("seconds"), 1.016e-3, 1e-9);
    EXPECT_EQ(std::count(row["samples"].begin(), row["samples"].end(), ';'), 8);
  }
  measure.repetitions = 1;
  clock.delays = {0.05, 0};
  EXPECT_GE(*run(one_block)[0].number("iterations"), 20);
}

TEST_F(Sweep, SaysWhenItWaitedForItsCpu) {
  EXPECT_FALSE(has(run(one_block)[0]["note"], "contended"));
  clock.share_of_cpu = 1.0 / 3;
  const auto rows = run({.backends = {"cpu,card"}, .sizes = {"16"}});
  EXPECT_TRUE(has(rows[0]["note"], "contended"));
  EXPECT_EQ(pairs_of(rows[0]["counters"])["contended"], "1");
  EXPECT_FALSE(has(rows[1]["note"], "contended"));
}

TEST_F(Sweep, CountsCyclesWhereItCanAndElseEstimatesThem) {
  if (host_is_emulated()) {
    EXPECT_EQ(run(one_block)[0]["cycles_per_byte"], "");
    return;
  }
  const ResultRow estimated = run(one_block)[0];
  EXPECT_EQ(estimated["cycles_source"], "estimated");
  EXPECT_NEAR(*estimated.number("cycles_per_byte"), 2e9 * 1.016e-3 / 16, 1e-3);
  EXPECT_EQ(estimated["device_kind"], "cpu");
  clock.counts_cycles = true;
  const ResultRow counted = run(one_block)[0];
  EXPECT_EQ(counted["cycles_source"], "counter");
  EXPECT_NEAR(*counted.number("cycles_per_byte"), 3e9 * 1.016e-3 / 16, 1e-1);
}

TEST_F(Sweep, LosesOnlyTheBatchInWhichTheCycleCounterStopped) {
  if (host_is_emulated()) GTEST_SKIP() << "an emulator has no cycles";
  clock.counts_cycles = true;
  for (const double seconds_ahead : {0.1, 0.11, 0.12, -1.0}) {
    clock.counter_stops_at = clock.now + seconds_ahead;
    const ResultRow row = run(one_block)[0];
    EXPECT_EQ(row["cycles_source"], "counter");
    EXPECT_NEAR(*row.number("cycles_per_byte"), 3e9 * 1.016e-3 / 16, 1e-1);
  }
}

TEST_F(Sweep, MeasuresEnergyForOnePassWithTheIdlePower) {
  const PlanOptions options{.backends = {"card,model"}, .sizes = {"16"}};
  const auto rows = run(options);
  EXPECT_EQ(rows[1]["joules"], "");
  if (host_is_emulated()) return;
  EXPECT_NEAR(*rows[0].number("joules"), 10 * 1.016e-3, 1e-9);
  EXPECT_EQ(pairs_of(rows[0]["counters"])["energy_counter"], "fake");
  EXPECT_NEAR(std::stod(pairs_of(rows[0]["counters"])["idle_watts"]), 2, 1e-9);
  measure.min_seconds = 1e-3;
  EXPECT_EQ(run(options)[0]["joules"], "");
}

TEST_F(Sweep, MarksAPiThatThrottlesDuringACpuCase) {
  const auto throttled_cell = [&](unsigned before, unsigned after) {
    const double change = clock.now + 0.1;
    firmware = [&, before, after, change](const std::string& command) {
      const unsigned flags = clock.now < change ? before : after;
      return command == "get_throttled" ? fmt::format("throttled={:#x}\n", flags) : "";
    };
    const ResultRow row = run(one_block)[0];
    std::string cell = pairs_of(row["counters"])["throttled"];
    EXPECT_EQ(has(row["note"], "throttled"), cell != "0");
    return cell;
  };
  EXPECT_EQ(throttled_cell(0, 0), "0");
  EXPECT_EQ(throttled_cell(0x50000, 0x50000), "0");
  EXPECT_EQ(throttled_cell(0x50000, 0x50005), "5");
  EXPECT_EQ(throttled_cell(0, 0x20000), "2");
}

TEST_F(Sweep, WarnsOfThrottlingThatOnlyTheBackendSaw) {
  const ResultRow row =
      run({.backends = {"card"}, .sizes = {"16"}, .settings = {"card.fault=hot"}})[0];
  EXPECT_EQ(row["note"], "the board was throttled: check its power supply and cooling");
}

TEST_F(Sweep, RefusesKeysThatWouldNotFit) {
#if defined(AESBENCH_SANITIZE)
  GTEST_SKIP() << "ASan's heap does not say how much of it is in use";
#endif
  plan.emplace(
      backends,
      PlanOptions{
          .backends = {"cpu"}, .sizes = {"16"}, .keys = {"2^20"}, .ciphers = {"aes-128-ctr"}},
      1 << 30);
  const std::uint64_t pass = plan->loads[0].pass_memory(0);
  EXPECT_THROW(check_keys_fit(plan->cases[0], pass + (64 << 20)), Unavailable);
  EXPECT_NO_THROW(check_keys_fit(plan->cases[0], pass + (2000 << 20)));
}

// `native` keeps a quarter as much for each key once it has thousands.
TEST_F(Sweep, JudgesManyKeysByWhatManyTake) {
  const Backends builtin = builtin_backends();
  plan.emplace(builtin, PlanOptions{.backends = {"native"}, .workloads = {"44"}, .keys = {"2^19"}},
               1 << 30);
  if (plan->targets[0].verdict.status != Status::ok) GTEST_SKIP() << "this build has no native";
  EXPECT_NO_THROW(check_keys_fit(plan->cases[0], plan->loads[0].pass_memory(0) + (1000 << 20)));
}

}  // namespace
}  // namespace aesbench
