#include <fmt/format.h>

#include <fstream>

#include "measure/setup.hpp"
#include "measure/statistics.hpp"
#include "measure/sweep_fixture.hpp"
#include "results/result_file.hpp"
#include "system/host.hpp"

namespace aesbench {
namespace {

using Row = ResultRow;

std::string render(const Plan& plan, Format format, const std::vector<Row>& rows,
                   Unit unit = Unit::bytes) {
  const auto writer = make_writer(format, plan, unit);
  std::string text = writer->opening();
  for (std::size_t i = 0; i < rows.size(); ++i) text += writer->add(rows[i], &plan.cases[i]);
  return text + writer->closing();
}

std::vector<Row> read_back(const std::string& text, const char* extension) {
  const std::string name = fmt::format("{}rows-{}.{}", testing::TempDir(), getpid(), extension);
  std::ofstream(name) << text;
  std::vector<Row> rows;
  read_earlier_rows(name, [&](Row row) { rows.push_back(std::move(row)); });
  std::remove(name.c_str());
  return rows;
}

TEST_F(Sweep, TimesOneMessageAndNothingElse) {
  const Row row = run({.backends = {"card"}, .sizes = {"1000"}})[0];
  EXPECT_EQ(row["timing"], host_is_emulated() ? "emulated" : "measured");
  EXPECT_EQ(row["bytes"], "1000");
  EXPECT_EQ(row["verified_bytes"], "1000");
  EXPECT_NEAR(*row.number("seconds"), 2.008e-3, 1e-12);
  EXPECT_NEAR(*row.number("bytes_per_second"), 1000 / 2.008e-3, 1e-3);
  EXPECT_NEAR(*row.number("ci_low"), 1000 / 2.008e-3, 1e-3);
  EXPECT_NEAR(*row.number("cpu_seconds"), 2.008e-3 / 4, 1e-12);
  EXPECT_NEAR(*row.number("setup_seconds"), 6.016e-3, 1e-12);
  EXPECT_NEAR(*row.number("kernel_seconds"), 1.008e-3, 1e-12);
  EXPECT_GE(*row.number("iterations") * *row.number("seconds"), measure.min_seconds);
  EXPECT_EQ(std::count(row["samples"].begin(), row["samples"].end(), ';'), 8);
}

TEST_F(Sweep, CanTimeKeySetUpToo) {
  const auto rows =
      run({.backends = {"cpu,card"}, .sizes = {"16"}, .settings = {"message.key_setup=inside"}});
  EXPECT_NEAR(*rows[0].number("seconds"), 6.016e-3, 1e-12);
  EXPECT_EQ(rows[1]["status"], "unsupported");
}

TEST_F(Sweep, NoCaseAlwaysFollowsTheOneThatLeavesColdCaches) {
  measure.repetitions = 31;
  const auto rows =
      run({.backends = {"cpu"}, .sizes = {"1000"}, .settings = {"cpu.fault=a,b,c,d,evicts"}});
  ASSERT_EQ(rows.size(), 5U);
  for (const Row& row : rows) EXPECT_NEAR(*row.number("seconds"), 2.008e-3, 1e-12);
}

TEST_F(Sweep, StopsRepeatingASlowCaseAndSaysSo) {
  measure.max_seconds = 0.5;
  const Row row = run({.backends = {"cpu"}, .sizes = {"1M"}})[0];
  EXPECT_EQ(
      row["note"],
      "stopped after 1 of 9 repetitions, when its time ran out (in a sweep, raise --max-time)");
  EXPECT_EQ(row["ci_low"], "");
}

TEST_F(Sweep, KeepsToAGivenMaxTimeAndOnlyTheDefaultGrows) {
  measure.min_seconds = 2;
  const PlanOptions plan{.backends = {"cpu"}, .sizes = {"16"}};
  EXPECT_EQ(run(plan)[0]["note"], "");
  measure.max_seconds = 10;
  EXPECT_TRUE(run(plan)[0]["note"].starts_with("stopped after"));
}

TEST_F(Sweep, CatchesEachFaultAndGoesOn) {
  const std::pair<std::string, std::string> faults[] = {
      {"wrong", "wrong output at byte 32 of 64"},
      {"missing", "wrong output at byte 63 of 64"},
      {"overrun", "wrote past the end of the output"},
      {"underrun", "wrote before the start of the output"},
      {"scribbles", "wrote before the start of the input"},
      {"throws", "the device burned"}};
  for (const std::string backend : {"cpu", "card", "model"}) {
    for (const auto& [fault, note] : faults) {
      const auto rows = run({.backends = {backend},
                             .sizes = {"64"},
                             .settings = {fmt::format("{}.fault={},none", backend, fault)}});
      EXPECT_EQ(rows[0]["status"], "failed") << backend << " " << fault;
      EXPECT_EQ(rows[0]["note"].substr(0, note.size()), note);
      EXPECT_EQ(rows[0]["bytes_per_second"], "");
      EXPECT_EQ(rows[1]["status"], "ok");
    }
  }
}

TEST_F(Sweep, CatchesAKernelThatStopsWorkingAfterTheWarmUp) {
  for (const char* place : {"message.in_place=off", "message.in_place=on"}) {
    EXPECT_EQ(run({.backends = {"cpu"},
                   .sizes = {"64"},
                   .settings = {"cpu.fault=lazy", place}})[0]["status"],
              "failed");
  }
}

TEST_F(Sweep, ExtrapolatesPastTheBudgetOnly) {
  const PlanOptions options{.backends = {"model"}, .sizes = {"4096,10000"}};
  const auto rows = run(options);
  measure.exact = true;
  const Row exact = run(options)[1];
  EXPECT_EQ(rows[0]["timing"], "simulated");
  EXPECT_EQ(rows[1]["timing"], "extrapolated");
  EXPECT_EQ(rows[1]["verified_bytes"], "2832");
  EXPECT_EQ(exact["timing"], "simulated");
  EXPECT_EQ(rows[1]["cycles"], "30100");
  EXPECT_EQ(rows[1]["counters"], "stalls=20007;ipc=1.5");
  EXPECT_NEAR(*rows[1].number("seconds"), *exact.number("seconds"), 1e-12);
}

TEST_F(Sweep, GivesEveryCaseOneRow) {
  const auto rows = run({.backends = {"model,gone"}, .sizes = {"16"}, .directions = {"both"}});
  ASSERT_EQ(rows.size(), 4U);
  EXPECT_EQ(rows[1]["status"], "unavailable");
  EXPECT_EQ(rows[2]["status"], "unsupported");
  EXPECT_EQ(unmet_requests(plan->targets),
            std::vector<std::string>{"gone is unavailable: install it"});
}

TEST_F(Sweep, WritesTextAsText) {
  const auto rows = run({.backends = {"model"}, .sizes = {"16,8K"}});
  EXPECT_EQ(
      render(*plan, Format::table, rows),
      "model:plain  simulated: =a|<b>,\"c\"\n\naes-128-ecb encrypt\n"
      "     size   model:plain      (kernel)\n"
      "     16 B   0.0157 MB/s     1.00 MB/s\n"
      "    8 KiB  ~0.8912 MB/s    ~1.00 MB/s\n\n"
      "~ extrapolated from a simulation of part of the case; --exact simulates every cycle\n");
  EXPECT_NE(render(*plan, Format::markdown, rows).find(R"(=a\|\<b\>)"), std::string::npos);
  const std::string csv = render(*plan, Format::csv, rows);
  EXPECT_NE(csv.find(R"(,"'=a|<b>,""c""",)"), std::string::npos);
  EXPECT_EQ(read_back(csv, "csv").at(1).cells, rows[1].cells);
  EXPECT_EQ(identity(read_back(render(*plan, Format::json, rows), "json").at(1)),
            identity(rows[1]));
}

TEST_F(Sweep, TimesAPassOfAWorkload) {
  const Row row = run({.backends = {"card"},
                       .workloads = {"100x3+1000"},
                       .bursts = {"4"},
                       .keys = {"3"},
                       .messages = {"400"},
                       .ciphers = {"aes-128-ecb"}})[0];
  const double seconds = 400 * 1e-3 + (300 * 112 + 100 * 1008) * 1e-6;
  EXPECT_EQ(row["workload"], "100x3+1000x1");
  EXPECT_EQ(row["bytes"], "130000");
  EXPECT_EQ(row["verified_bytes"], "130000");
  EXPECT_EQ(row["keys"] + " " + row["burst"] + " " + row["messages"], "3 4 400");
  EXPECT_NEAR(*row.number("seconds"), seconds, 1e-9);
  EXPECT_NEAR(*row.number("kernel_seconds"), seconds - 0.4, 1e-9);
  EXPECT_NEAR(*row.number("messages_per_second"), 400 / seconds, 1e-6);
  EXPECT_NEAR(*row.number("setup_seconds"), 3 * (5e-3 + 1.016e-3), 1e-9);
  // Most bursts have at most one long message, and one in twenty has three or more.
  EXPECT_NEAR(*row.number("latency_p50_seconds"), 4e-3 + (3 * 112 + 1008) * 1e-6, 1e-9);
  EXPECT_GE(*row.number("latency_p99_seconds"), 4e-3 + (112 + 3 * 1008) * 1e-6 - 1e-9);
  EXPECT_EQ(row["device_kind"], "");
}

TEST_F(Sweep, MakesAWorkloadOfASizeWithMoreKeysOrABurst) {
  const auto rows = run({.backends = {"model"},
                         .sizes = {"16"},
                         .bursts = {"1,2"},
                         .keys = {"1,2"},
                         .messages = {"4"}});
  std::string cases;
  for (const Row& row : rows) cases += fmt::format("[{} {}]", row["workload"], row["messages"]);
  EXPECT_EQ(cases, "[16x1 4][16x1 4][16x1 4][16x1 4]");
  EXPECT_NEAR(*rows[1].number("latency_p50_seconds"), 2.032e-3, 1e-12);
  EXPECT_EQ(rows[1]["latency_p99_seconds"], "");
  EXPECT_EQ(rows[1]["cycles_per_byte"] + " " + rows[1]["cycles_source"], "9.25 model");
}

TEST_F(Sweep, ExpandsEachMessagesKeyOfAWorkloadIfAsked) {
  const Row row = run({.backends = {"cpu"},
                       .workloads = {"16"},
                       .keys = {"4"},
                       .messages = {"8"},
                       .ciphers = {"aes-128-ctr"},
                       .settings = {"message.key_setup=inside"}})[0];
  EXPECT_NEAR(*row.number("seconds"), 8 * 6.016e-3, 1e-9);
}

TEST_F(Sweep, CatchesEachFaultInAWorkload) {
  for (const std::string backend : {"cpu", "card", "model"}) {
    for (const char* fault : {"wrong", "missing", "overrun", "underrun", "scribbles", "lazy"}) {
      const Row row = run({.backends = {backend},
                           .workloads = {"64+20"},
                           .bursts = {"4"},
                           .messages = {"8"},
                           .ciphers = {"aes-128-ctr"},
                           .settings = {fmt::format("{}.fault={}", backend, fault)}})[0];
      EXPECT_EQ(row["status"], "failed") << backend << " " << fault;
    }
  }
}

TEST_F(Sweep, ShowsAWorkloadInEachUnit) {
  const auto rows = run({.backends = {"model"},
                         .workloads = {"1000"},
                         .bursts = {"1"},
                         .messages = {"4"},
                         .ciphers = {"aes-128-ctr"}});
  EXPECT_TRUE(render(*plan, Format::table, rows, Unit::messages)
                  .ends_with("                        workload    model:plain       (kernel)\n"
                             "1000x1 keys=1 burst=1 messages=4    500.0 msg/s    1.00 kmsg/s\n"
                             "                 latency p50/p99      2.00/- ms               \n"));
  EXPECT_NE(render(*plan, Format::table, rows, Unit::bits).find(" 4.00 Mb/s"), std::string::npos);
  EXPECT_NE(render(*plan, Format::table, rows, Unit::cycles).find(" 3.10 c/B"), std::string::npos);
}

TEST(Statistics, TakeAPercentileOnlyFromEnoughSamples) {
  std::vector<double> samples = {1};
  EXPECT_EQ(at_permille(samples, 500), std::nullopt);
  for (int i = 99; i > 1; --i) samples.push_back(i);
  EXPECT_EQ(at_permille(samples, 500), 50);
  EXPECT_EQ(at_permille(samples, 990), std::nullopt);
  samples.push_back(100);
  EXPECT_EQ(at_permille(samples, 990), 99);
}

TEST(Statistics, MatchTheTables) {
  EXPECT_EQ(median({4, 1, 3, 2}), 2.5);
  EXPECT_FALSE(median_interval({1}));
  // The sign test's 95% ranks: 1 and 6 of 6, 2 and 8 of 9, 6 and 15 of 20, 40 and 61 of 100.
  for (const auto& [count, rank] : {std::pair{6, 1}, {9, 2}, {20, 6}, {100, 40}}) {
    std::vector<double> samples;
    for (int i = count; i > 0; --i) samples.push_back(i);
    EXPECT_EQ(median_interval(samples)->low, rank);
    EXPECT_EQ(median_interval(samples)->high, count + 1 - rank);
  }
  EXPECT_NEAR(median_interval({0.5, 1, 2})->high, 5.596, 1e-3);
}

TEST_F(Sweep, CutsAPlainSizeInXtsIntoNumberedUnitsAndKeepsAShortTailWithTheLast) {
  const Plan planned(backends,
                     {.backends = {"cpu"},
                      .sizes = {"101"},
                      .ciphers = {"aes-128-xts"},
                      .settings = {"message.xts_unit=32"}},
                     1 << 30);
  const Pass pass(pass_shape(planned.cases.at(0), 1), portable_reference);
  std::vector<std::pair<int, std::size_t>> units;
  for (const auto& [message, key] : pass.messages())
    units.emplace_back(message.iv[0], message.bytes);
  EXPECT_EQ(units, (decltype(units){{0, 32}, {1, 32}, {2, 37}}));
  EXPECT_EQ(pass.shape().bursts(), 1U);
}

}  // namespace
}  // namespace aesbench
