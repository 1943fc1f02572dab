#include <gtest/gtest.h>

#include <cstring>
#include <set>

#include "aesbench/target.hpp"
#include "common/segment.hpp"
#include "common/segment_cases_test.hpp"
#include "cuda/context.hpp"
#include "cuda/launch_plan.hpp"
#include "pass/feed.hpp"

namespace aesbench::cuda {

std::unique_ptr<Backend> make_backend();

namespace {

Request request_for(const char* kernel, Cipher cipher, Direction direction) {
  return {kernel, cipher, direction, Settings(make_backend()->info().settings)};
}

void expect_right(const HostShape& host, const Request& request, std::size_t bytes,
                  std::optional<Block> iv = {}) {
  Pass pass({.cipher = request.cipher,
             .direction = request.direction,
             .messages = {{bytes}},
             .in_place = true,
             .iv = iv},
            openssl_reference);
  const auto open = request.cipher.streams() ? open_message_context : open_burst_context;
  Feed feed(open(open_host(host), request, pass.keys().all()));
  feed.prepare(pass);
  feed.run(pass, 1);
  EXPECT_NO_THROW(pass.check()) << request.kernel << " " << to_string(request.cipher);
  EXPECT_NO_THROW(feed.run_and_check(pass, [](const Cost&) {}))
      << request.kernel << " " << to_string(request.cipher);
}

TEST(Cuda, TakesMessagesLargerThanATuringCardsMemory) {
  const HostShape small{.shared_bytes = 64 << 10, .free_bytes = 16 << 10};
  for (const Cipher cipher : all_ciphers()) {
    for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
      if (!make_backend()->info().kernels[0].supports(cipher, direction)) continue;
      Request request = request_for("ttable", cipher, direction);
      request.settings.set("chunk", "2K");
      expect_right(small, request, 20'000);
    }
  }
}

TEST(Cuda, RenewsCachedRoundsWhenTheCounterWraps) {
  Block iv;
  iv.fill(0xff);
  iv[14] = 0xfd;
  iv[15] = 0x85;
  for (const char* kernel : {"ttable", "bitsliced"}) {
    expect_right({.multiprocessors = 1}, request_for(kernel, {Mode::ctr, 128}, Direction::encrypt),
                 100'001, iv);
  }
}

TEST(Cuda, RunsThePapersLargestSize) {
  expect_right({}, request_for("constant", {}, Direction::decrypt), 1'190'416);
}

test::OpenBursts bursts_with(const std::map<std::string, std::string>& settings) {
  return [settings](Cipher cipher, Direction direction, std::span<const Bytes> keys) {
    Request request = request_for("ttable", cipher, direction);
    for (const auto& [name, value] : settings) request.settings.set(name, value);
    return open_burst_context(open_host({.multiprocessors = 1}), request, keys);
  };
}

TEST(Cuda, CutsLongMessagesForTeamsOfAnySize) {
  for (const char* lanes : {"1", "2", "4", "8"}) {
    SCOPED_TRACE(lanes);
    const bool turing = lanes[0] == '2' || lanes[0] == '8';
    const auto open = bursts_with({{"lanes", lanes},
                                   {"ghash", turing ? "integer" : "clmad"},
                                   {"tables", turing ? "2" : "4"}});
    test::expect_long_messages_right(open);
    test::expect_long_headers_right(open);
    test::expect_gcm_counter_to_wrap(open);
  }
}

TEST(Cuda, TakesChunksOfOneBlock) {
  for (const Mode mode : {Mode::cbc, Mode::xts, Mode::gcm}) {
    PassShape shape = test::burst_of({mode, 256}, Direction::encrypt, {17, 100, 16, 47});
    shape.aad_bytes = 40;
    EXPECT_NO_THROW(test::check_burst(bursts_with({{"chunk", "16"}}), shape)) << to_string(mode);
  }
}

TEST(CudaSlow, TakesTheLongestXtsUnitAndMoreMessagesThanOneBatch) {
  test::check_burst(bursts_with({}),
                    test::burst_of({Mode::xts, 128}, Direction::encrypt, {max_xts_bytes}));
  PassShape shape = test::burst_of({Mode::gcm, 128}, Direction::decrypt,
                                   std::vector<std::size_t>((1 << 19) + 3, 0));
  shape.forged = shape.messages.size() - 2;
  test::check_burst(bursts_with({{"lanes", "1"}, {"ghash", "integer"}}), shape);
}

TEST(Cuda, NoLaunchOutlastsAWatchdog) {
  Settings settings(make_backend()->info().settings);
  settings.set("chunk", "1G");
  const auto small = open_host({.multiprocessors = 8, .free_bytes = SIZE_MAX});
  const Variant constant{.design = Design::constant};
  EXPECT_EQ(slab_bytes(constant, *small), 64U << 20);
  EXPECT_EQ(choose_pipelining(settings, constant, small->properties()).max_chunk_bytes, 64U << 20);
  EXPECT_EQ(slab_bytes({}, *open_host({.multiprocessors = 132, .free_bytes = SIZE_MAX})), 1U << 30);
}

TEST(Cuda, ReportsAnErrorByName) {
  const auto context =
      open_message_context(open_host({.free_bytes = 16}),
                           request_for("ttable", {}, Direction::encrypt), SeededKeys({}, 0).all());
  std::array<std::uint8_t, 32> data{};
  try {
    run_alone(*context, {{}, {}, data.data(), data.data(), data.size(), {}});
    FAIL();
  } catch (const DeviceError& error) {
    EXPECT_STREQ(error.what(), "cudaErrorMemoryAllocation");
  }
}

// Each thread must make the same number of look-ups, which it returns.
std::size_t expect_no_bank_conflict(const Launch& launch, const Argument& job) {
  std::vector<std::vector<unsigned>> reads;
  run_on_host(launch, job, &reads);
  for (std::size_t warp = 0; warp < reads.size(); warp += warp_threads) {
    for (std::size_t look_up = 0; look_up < reads[warp].size(); ++look_up) {
      std::set<unsigned> banks;
      for (unsigned lane = 0; lane < warp_threads; ++lane)
        banks.insert(reads[warp + lane].at(look_up) / 4 % 32);
      EXPECT_EQ(banks.size(), warp_threads);
    }
  }
  return reads[0].size();
}

std::vector<Columns> random_blocks(std::size_t count) {
  std::vector<Columns> blocks(count);
  fill_random({reinterpret_cast<std::uint8_t*>(blocks.data()), sizeof(Columns) * count}, count);
  return blocks;
}

TEST(Cuda, EveryLookUpTakesOnePassOfSharedMemory) {
  std::vector<Columns> in = random_blocks(256), out(256);
  const Job job{in.data(), out.data(), 256, 10, {}, {}};
  for (const int tables : {2, 4}) {
    for (const Operation operation :
         {Operation::ecb_encrypt, Operation::cbc_decrypt, Operation::ctr}) {
      const Launch launch =
          plan_launch({Design::ttable, operation, 10, tables}, open_host()->properties(), 256);
      // CTR's first block also pays for the 37 look-ups that it keeps.
      EXPECT_EQ(expect_no_bank_conflict(launch, job),
                operation == Operation::ctr ? 133U + 37 : 160);
    }
  }
}

TEST(Cuda, SoDoesEveryLookUpOfABurstUnderManyKeys) {
  using enum Operation;
  // One warp: eight teams of four, each with its own key and two blocks for each lane.
  constexpr unsigned teams = 8, blocks = 8;
  std::vector<Columns> in = random_blocks(teams * blocks), out(in.size());
  const std::vector<Columns> keys = random_blocks(teams * 30);
  std::vector<Columns> work(teams * (common::segment_size_in_blocks + 1));
  for (unsigned i = 0; i < teams; ++i) {
    const common::Segment segment{{i, i, i, 0}, i * blocks, 16 * blocks, 30 * i, 0, 0, 0, 0, 0};
    std::memcpy(&work[i * common::segment_size_in_blocks], &segment, sizeof segment);
  }
  const BurstJob job{in.data(), out.data(), keys.data(), work.data(), teams, 3 * teams, 2, 10};
  const std::pair<Operation, std::size_t> look_ups[] = {{ecb_decrypt, 2 * 160},
                                                        {xts_encrypt, 3 * 160},
                                                        {xts_decrypt, 3 * 160},
                                                        {gcm_encrypt, 2 * 133 + 37}};
  for (const int tables : {2, 4}) {
    for (const auto& [operation, expected] : look_ups) {
      const Launch launch = plan_burst_launch({Design::burst, operation, 10, tables},
                                              open_host()->properties(), warp_threads);
      EXPECT_EQ(expect_no_bank_conflict(launch, job), expected);
    }
  }
}

}  // namespace
}  // namespace aesbench::cuda
