#include <gtest/gtest.h>

#include <set>

#include "aesbench/target.hpp"
#include "check/feed.hpp"
#include "cuda/context.hpp"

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
  const auto feed = message_feed(open_context(open_host(host), request, pass.keys()[0]));
  feed->prepare(pass);
  feed->run(pass, 1);
  EXPECT_NO_THROW(pass.check()) << request.kernel << " " << to_string(request.cipher);
  feed->prepare(pass);
  feed->profile_burst(pass, 0);
  EXPECT_NO_THROW(pass.check()) << request.kernel << " " << to_string(request.cipher);
}

TEST(Cuda, TakesMessagesLargerThanATuringCardsMemory) {
  const HostShape small{.shared_bytes = 64 << 10, .free_bytes = 16 << 10};
  for (const Cipher cipher : all_ciphers()) {
    for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
      if (!Kernel().supports(cipher, direction)) continue;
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

TEST(Cuda, ReportsAnErrorByName) {
  const auto context = open_context(open_host({.free_bytes = 16}),
                                    request_for("ttable", {}, Direction::encrypt), Block{});
  std::array<std::uint8_t, 32> data{};
  try {
    context->process(data.data(), data.data(), data.size());
    FAIL();
  } catch (const DeviceError& error) {
    EXPECT_STREQ(error.what(), "cudaErrorMemoryAllocation");
  }
}

TEST(Cuda, EveryLookUpTakesOnePassOfSharedMemory) {
  std::vector<Columns> in(256), out(256);
  fill_random({reinterpret_cast<std::uint8_t*>(in.data()), sizeof(Columns) * in.size()}, 1);
  const Job job{in.data(), out.data(), 256, 10, {}, {}};
  for (const int tables : {2, 4}) {
    for (const Operation operation :
         {Operation::ecb_encrypt, Operation::cbc_decrypt, Operation::ctr}) {
      std::vector<std::vector<unsigned>> reads;
      run_on_host(
          plan_launch({Design::ttable, operation, 10, tables}, open_host()->properties(), 256), job,
          &reads);
      // CTR's first block also pays for the 37 look-ups that it keeps.
      ASSERT_EQ(reads[0].size(), operation == Operation::ctr ? 133U + 37 : 160U);
      for (std::size_t warp = 0; warp < reads.size(); warp += warp_threads) {
        for (std::size_t look_up = 0; look_up < reads[0].size(); ++look_up) {
          std::set<unsigned> banks;
          for (unsigned lane = 0; lane < warp_threads; ++lane)
            banks.insert(reads[warp + lane].at(look_up) / 4 % 32);
          ASSERT_EQ(banks.size(), warp_threads);
        }
      }
    }
  }
}

}  // namespace
}  // namespace aesbench::cuda
