// The driver of the burst ports: its cycles, its bill, and the corners of its commands.
#include "fpga/contexts.hpp"
#include "fpga/tests/trial.hpp"

namespace aesbench::fpga::burst_test {
namespace {

// From a beat taken to its result received.
constexpr double latency = 28;

// As a user's core is driven, with the commands of aes_burst alone.
Cost run_without_shell(const Work& work, const Platform& platform = {}) {
  Trial trial(work);
  const Request request{"pipelined", parse_cipher(work.cipher), work.direction};
  return trial.run_on(*make_slot_bursts(verilated_rtl(Design::batch, platform), platform, request,
                                        trial.keys(), Module::burst));
}

TEST(Targets, APacketUnderANewKeyCostsThreeCyclesMoreThanItsBlocks) {
  for (const Direction direction : both_ways) {
    const Cost cost = Trial({"aes-128-gcm", imix(1024), 256, direction}).run();
    // The last 16 tags leave together, after a wait of their own.
    EXPECT_NEAR(cycles(cost), counter(cost, "blocks") + 3 * 1024 + latency + 16, 2);
    EXPECT_EQ(counter(cost, "key_changes"), 0);
  }
}

TEST(Targets, APacketTakesThreeDescriptorsAndSixteenShareOneForTheirTags) {
  for (const Direction direction : both_ways) {
    const Work work{"aes-128-gcm", imix(32), 4, direction};
    // The last tag to check has no header to share a frame with.
    const double checks = direction == Direction::decrypt ? 1 : 0;
    EXPECT_EQ(counter(Trial(work).run(), "descriptors"), 3 * 32 + 2 + checks);
    EXPECT_EQ(counter(run_without_shell(work), "descriptors"), (5 + checks) * 32);
  }
}

TEST(Targets, ConsecutiveSectorsAreOneCommand) {
  for (const Direction direction : both_ways) {
    const Cost cost = Trial({"aes-256-xts", times(32, 512), 1, direction}).run();
    EXPECT_LE(cycles(cost), 1.05 * 1024);
    EXPECT_EQ(counter(cost, "descriptors"), 3);
  }
}

TEST(Targets, ThirtyTwoCbcStreamsFillThePipeline) {
  const Cost cost = Trial({"aes-256-cbc", times(96, 4016), 32}).run();
  EXPECT_LE(cycles(cost), 1.1 * 96 * 251);
}

// As ../burst-ports.md gives them.
TEST(Cycles, OfTweaksTailsRowsAndLoads) {
  const auto one_more = [](const char* cipher, std::size_t bytes) {
    return cycles(Trial({cipher, times(5, bytes)}).run()) -
           cycles(Trial({cipher, times(4, bytes)}).run());
  };
  EXPECT_EQ(one_more("aes-128-xts", 16), 13);
  EXPECT_EQ(one_more("aes-256-xts", 16), 17);
  EXPECT_EQ(one_more("aes-128-xts", 32 * block_bytes + 1), 1 + 33 + 21);

  for (const auto& [lanes, row_cycles] : {std::pair(1, 22), {22, 22}, {23, 23}}) {
    EXPECT_EQ(cycles(Trial({"aes-128-cbc", times(lanes, 5 * block_bytes)}).run()) -
                  cycles(Trial({"aes-128-cbc", times(lanes, 4 * block_bytes)}).run()),
              row_cycles);
  }

  for (const auto& [cipher, load_cycles] :
       {std::pair("aes-128-ecb", 49), {"aes-192-ecb", 58}, {"aes-256-ecb", 66}}) {
    Work work{cipher, times(1, 16), 2};
    const double resident = cycles(Trial(work).run());
    work.settings = {{"slots", "1"}};
    EXPECT_EQ(cycles(Trial(work).run()) - resident, load_cycles);
  }
}

TEST(Slots, MoreKeysThanFitAreEachLoadedOnceInEveryBurst) {
  for (const char* cipher : {"aes-192-gcm", "aes-128-xts", "aes-256-cbc"}) {
    for (const Direction direction : both_ways) {
      Work work{cipher, times(50, 64), 11, direction};
      const Cost resident = Trial(work).run();
      work.settings = {{"slots", "4"}};
      const Cost reloaded = Trial(work).run();
      EXPECT_EQ(counter(reloaded, "key_changes"), 11);
      EXPECT_GT(cycles(reloaded), cycles(resident) + 11 * 44);
    }
  }
  EXPECT_EQ(counter(Trial({"aes-128-gcm", imix(300), 257}).run(), "key_changes"), 257);
}

TEST(Sectors, AreNumberedRightOrSentOneByOne) {
  struct Case {
    std::size_t bytes;
    std::uint64_t first, step, high;
    double commands;
  };
  for (const Case& each :
       {Case{32, 0, 1, 0, 1}, Case{4096, 8, 8, 0, 1}, Case{65536, 0, 128, 0, 1},
        Case{64, 0xfffffffe, 1, 7, 1}, Case{64, UINT64_MAX - 1, 1, 0, 1}, Case{16, 0, 1, 0, 3},
        Case{48, 0, 1, 0, 3}, Case{64, 0, 3, 0, 3}, Case{64, 0, 256, 0, 3}, Case{64, 5, 0, 0, 3},
        Case{131072, 0, 1, 0, 3}}) {
    SCOPED_TRACE(testing::Message() << each.bytes << " B, step " << each.step);
    const Cost cost = Trial({"aes-128-xts",
                             times(3, each.bytes),
                             1,
                             Direction::decrypt,
                             {},
                             each.first,
                             each.step,
                             each.high})
                          .run();
    EXPECT_EQ(counter(cost, "descriptors"), 3 * each.commands);
  }
  // A number past 96 bits follows its header.
  const Cost cost =
      Trial({"aes-256-xts", times(5, 64), 1, Direction::encrypt, {}, 0, 1, UINT64_MAX}).run();
  EXPECT_EQ(counter(cost, "descriptors"), 3);
}

TEST(CbcStreams, OfAnyLengthsAreTiledOrOutlastTheStagingBuffer) {
  std::vector<std::size_t> lengths = times(3, 48'000);
  for (std::size_t i = 1; i < 70; ++i) lengths.push_back(16 * (i * i % 41 + 1));
  lengths.push_back(49'008);
  Trial({"aes-128-cbc", lengths, 9}).run();
  run_without_shell({"aes-128-cbc", lengths, 9});
}

TEST(CbcStreams, TakeTwoDescriptorsForEachLaneOfATile) {
  for (const auto& [rows, tiles] : {std::pair(6, 1), {16, 1}, {17, 2}, {33, 3}}) {
    const Cost cost = Trial({"aes-128-cbc", times(5, rows * block_bytes)}).run();
    EXPECT_EQ(counter(cost, "descriptors"), tiles * (1 + 2 * 5));
  }
  // Shorter streams are quicker to interleave on the host.
  EXPECT_EQ(counter(Trial({"aes-128-cbc", times(5, 5 * block_bytes)}).run(), "descriptors"), 3);
}

TEST(Rings, ThatFillAreRunAndPaidFor) {
  const Cost cost = Trial({"aes-128-ctr", times(9000, 5)}).run();
  EXPECT_DOUBLE_EQ(cost.launch_seconds.value_or(0), 2 * 220 / 100e6);
}

TEST(Bill, ChargesTheHostAndTheSlowerOfDataAndDescriptors) {
  Work work{"aes-128-gcm", times(10, 160)};
  work.settings = {{"mhz", "1"},
                   {"dma_setup_cycles", "1000"},
                   {"dma_latency_cycles", "7"},
                   {"dma_first_descriptor_cycles", "30"},
                   {"dma_percent", "50"},
                   {"dma_descriptor_cycles", "1"},
                   {"host_descriptor_cycles", "2"},
                   {"host_call_cycles", "500"},
                   {"host_copy_mbps", "4"}};
  // Each packet has a header with its additional data, and text both ways. The tags come together.
  constexpr double descriptors = 31;
  constexpr double beats = 120;
  constexpr double host = 500 + 1000 + 2 * descriptors + 10 * (16 + 8 + 16) / 4.0;
  const auto microseconds = [](std::optional<double> seconds) { return seconds.value_or(0) * 1e6; };
  const Cost by_data = Trial(work).run();
  EXPECT_EQ(counter(by_data, "descriptors"), descriptors);
  EXPECT_NEAR(microseconds(by_data.kernel_seconds), 1000 + cycles(by_data), 1e-6);
  EXPECT_NEAR(microseconds(by_data.host_seconds), host, 1e-6);
  EXPECT_NEAR(microseconds(by_data.copy_seconds), 7 + 30 + 2 * beats, 1e-6);
  // The first output follows the third beat.
  const double fixed = host + 7 + 30 + latency + 2;
  EXPECT_NEAR(microseconds(by_data.seconds), fixed + 2 * beats, 1e-6);
  work.settings["dma_descriptor_cycles"] = "20";
  EXPECT_NEAR(microseconds(Trial(work).run().seconds), fixed + 20 * descriptors, 1e-6);
}

TEST(Bill, DoesNotLetTheEngineCatchUpWhileKeysLoad) {
  Work work{"aes-128-gcm", times(64, 44), 64};
  work.settings = {{"mhz", "1"}, {"host_descriptor_cycles", "0"}};
  const Cost resident = Trial(work).run();
  work.settings["slots"] = "16";  // so that the tags leave in the same groups
  const Cost reloaded = Trial(work).run();
  // Descriptors bind these packets, so the loads come on top of the same time.
  EXPECT_NEAR((reloaded.seconds.value_or(0) - resident.seconds.value_or(0)) * 1e6,
              cycles(reloaded) - cycles(resident), 2);
}

TEST(Bill, ChargesTheHostForInterleavingOnlyWithoutTheShell) {
  Work work{"aes-128-cbc", times(4, 160 * block_bytes)};
  const auto copied_bytes = [](const Cost& at_one_mbps, const Cost& at_two) {
    return (at_one_mbps.host_seconds.value_or(0) - at_two.host_seconds.value_or(0)) * 2e6;
  };
  EXPECT_NEAR(copied_bytes(run_without_shell(work, {.host_bytes_per_second = 1e6}),
                           run_without_shell(work, {.host_bytes_per_second = 2e6})),
              2 * 4 * 160 * 16, 1e-3);

  const auto with_shell = [&](const char* mbps) {
    work.settings = {{"host_copy_mbps", mbps}};
    return Trial(work).run();
  };
  // Each lane's header and IV, and each tile's header.
  EXPECT_NEAR(copied_bytes(with_shell("1"), with_shell("2")), (2 * 4 + 10) * 16, 1e-3);
}

TEST(Forms, ThatAreRoutedRunTheirOwnCiphersAlone) {
  for (const Direction direction : both_ways) {
    for (const auto& [form, cipher, fewer_cycles] :
         {std::tuple("gcm128", "aes-128-gcm", 1), {"xts128", "aes-128-xts", 3}}) {
      Work work{cipher, imix(20), 3, direction};
      const Cost full = Trial(work).run();
      work.settings = {{"form", form}};
      // They lack the tiles' RAM, which results pass through.
      EXPECT_EQ(cycles(Trial(work).run()), cycles(full) - fewer_cycles);
      work.cipher = "aes-128-ctr";
      EXPECT_THROW(Trial(work).run(), Unsupported);
    }
  }
  Work work{"aes-128-cbc", times(2, 64), 2, Direction::encrypt, {{"form", "encrypt128"}}};
  EXPECT_EQ(counter(Trial(work).run(), "key_changes"), 2);
  work.direction = Direction::decrypt;
  EXPECT_THROW(Trial(work).run(), Unsupported);
}

}  // namespace
}  // namespace aesbench::fpga::burst_test
