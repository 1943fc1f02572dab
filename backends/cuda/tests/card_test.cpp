// card_runtime.cpp and all above it, on the stand-in for NVIDIA's runtime.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "common/lone_context_test.hpp"
#include "common/segment.hpp"
#include "common/segment_cases_test.hpp"
#include "cuda/tests/stand_in_runtime.hpp"

namespace aesbench::cuda {

std::unique_ptr<Backend> make_backend();

namespace stand_in {
namespace {

using test::burst_of;

class StandIn : public testing::Test {
 protected:
  StandIn() { controls() = {}; }

  Device probe(Card card) { return backend->probe("ttable", on(card)); }
  Settings& on(Card card) { return settings.set("device", std::to_string(card)); }

  test::OpenBursts bursts() {
    return [this](Cipher cipher, Direction direction, std::span<const Bytes> keys) {
      return backend->open_bursts({"ttable", cipher, direction, settings}, keys);
    };
  }

  // With and without asking for the cost. No work may be left behind, even by an error.
  void check_message(Mode mode, std::size_t bytes) {
    const PassShape shape{.cipher = {mode, 128}, .messages = {{bytes}}};
    Feed feed(
        backend->open_bursts({"ttable", shape.cipher, shape.direction, settings, lone_messages},
                             SeededKeys(shape.cipher, shape.seed).all()));
    Pass pass(shape, openssl_reference, feed.allocator());
    for (const bool profiled : {false, true}) {
      feed.prepare(pass);
      try {
        profiled ? feed.run_and_check(pass, [](const Cost&) {}) : feed.run(pass, 1);
      } catch (const Error&) {
        EXPECT_EQ(queued_work(), 0U);
        throw;
      }
      pass.check();
    }
  }

  // Both kinds of context, gathered and direct copies, and several chunks.
  void check_a_bit_of_everything() {
    settings.set("chunk", "1K");
    check_message(Mode::ctr, 2100);
    test::check_burst(bursts(), burst_of({Mode::gcm, 128}, Direction::encrypt, {44, 900, 580}));
  }

  template <typename Expected, typename Work>
  static std::string message_of(Work work) {
    try {
      work();
    } catch (const Expected& error) {
      return error.what();
    }
    return "nothing was thrown";
  }

  const std::unique_ptr<Backend> backend = make_backend();
  Settings settings{backend->info().settings};
};

testing::AssertionResult mentions(const std::string& text, const std::string& part) {
  return testing::AssertionResult(text.find(part) != std::string::npos) << text;
}

TEST_F(StandIn, EachCardGetsCodeThatItCanRun) {
  const std::pair<Card, const char*> expected[] = {{hopper, "sm=90;ghash=clmad"},
                                                   {turing, "sm=75;ghash=integer"},
                                                   {ada, "sm=89;ghash=clmad"},
                                                   {orin, "sm=87;ghash=clmad"},
                                                   {orin_on_old_ptx, "sm=87;ghash=integer"}};
  for (const auto& [card, versions] : expected) {
    EXPECT_TRUE(mentions(probe(card).versions, versions));
    for (const Mode mode : {Mode::xts, Mode::gcm})
      test::check_burst(bursts(), burst_of({mode, 256}, Direction::decrypt, {44, 580}));
  }
  EXPECT_TRUE(mentions(message_of<Unavailable>([&] { probe(pascal); }), "older than Turing"));
  EXPECT_TRUE(mentions(message_of<Unavailable>([&] { probe(cards); }), "there is no card 7"));
  settings.set("ghash", "clmad");
  EXPECT_TRUE(mentions(message_of<Unavailable>([&] { probe(turing); }), "cuda.ghash=integer"));
}

TEST_F(StandIn, AsksTheCardToSpin) {
  probe(orin);
  EXPECT_EQ(device_flags(orin), cudaDeviceScheduleSpin);
}

TEST_F(StandIn, AKeyTakesNoMoreMemoryThanItsRecord) {
  on(ada);
  for (const char* kernel : {"ttable", "bitsliced", "constant"}) {
    const auto bytes_with = [&](std::uint32_t keys) {
      PassShape shape{.cipher = {Mode::ecb, 128}, .keys = keys, .burst = 8};
      for (std::uint32_t i = 0; i < shape.burst; ++i) shape.messages.push_back({32, 73 * i % keys});
      controls() = {};
      test::check_burst(
          [&](Cipher cipher, Direction direction, std::span<const Bytes> all) {
            return backend->open_bursts({kernel, cipher, direction, settings}, all);
          },
          shape);
      return controls().most_device_bytes;
    };
    bytes_with(1);  // which also measures the rate of copies
    EXPECT_LE(bytes_with(512), bytes_with(1) + 512 * 240) << kernel;
  }
}

TEST_F(StandIn, ContextsShareTheBufferThatFlushesL2) {
  on(ada);
  std::vector<std::unique_ptr<common::LoneContext>> contexts;
  Block block{};
  for (int i = 0; i < 4; ++i) {
    contexts.push_back(
        common::open_lone(*backend, {"bitsliced", {}, Direction::encrypt, settings}, block));
    contexts.back()->profile(block.data(), block.data(), block.size());
  }
  EXPECT_GT(controls().most_device_bytes, 72U << 20);
  EXPECT_LT(controls().most_device_bytes, 2 * (72U << 20));
}

TEST_F(StandIn, AForkedChildFailsAtOnceWithoutCallingTheDriver) {
  settings.set("wait", "block");
  for (const Mode mode : {Mode::ctr, Mode::gcm}) {
    const PassShape shape{.cipher = {mode, 128}, .messages = {{64}}};
    Pass pass(shape, openssl_reference);
    auto feed = std::make_unique<Feed>(backend->open_bursts(
        {"ttable", shape.cipher, shape.direction, settings, lone_messages}, pass.keys().all()));
    feed->run_and_check(pass);
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
      EXPECT_THROW(feed->run(pass, 1), Unavailable);
      EXPECT_THROW(probe(turing), Unavailable);
      feed.reset();
      _exit(HasFailure() ? 1 : 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
}

TEST_F(StandIn, AContextMovesBetweenThreads) {
  on(turing);
  const PassShape shape = burst_of({Mode::gcm, 128}, Direction::encrypt, {44, 580});
  Feed feed(bursts()(shape.cipher, shape.direction, SeededKeys(shape.cipher, 0, shape.keys).all()));
  Pass pass(shape, openssl_reference);
  feed.prepare(pass);
  std::jthread([&] { EXPECT_NO_THROW(feed.run(pass, 1)); }).join();
  pass.check();
}

TEST_F(StandIn, AMissingWaitGivesWrongBytes) {
  check_a_bit_of_everything();
  controls().ignores_waits = true;
  EXPECT_THROW(check_message(Mode::ctr, 2100), WrongOutput);
  EXPECT_THROW(test::check_burst(bursts(), burst_of({Mode::xts, 128}, Direction::encrypt, {512})),
               WrongOutput);
}

TEST_F(StandIn, ARaggedBurstTakesOneLaunchForEachChunkAndOverlapsThem) {
  std::vector<std::size_t> lengths;
  for (int i = 0; i < 100; ++i) lengths.insert(lengths.end(), {44, 580, 1504});
  const PassShape shape = burst_of({Mode::gcm, 128}, Direction::encrypt, lengths);
  const SeededKeys keys(shape.cipher, shape.seed, shape.keys);
  // 214,400 bytes in whole blocks.
  for (const auto& [chunk, chunks] : {std::pair("4M", 1U), {"32K", 7}}) {
    settings.set("chunk", chunk);
    Feed feed(bursts()(shape.cipher, shape.direction, keys.all()));
    Pass pass(shape, openssl_reference, feed.allocator());
    feed.prepare(pass);
    feed.run(pass, 1);  // which allocates, and so waits
    controls() = {};
    feed.prepare(pass);
    feed.run(pass, 1);
    pass.check();
    EXPECT_EQ(controls().launches.size(), chunks);
    EXPECT_EQ(controls().copies, 2 * chunks);
    EXPECT_EQ(controls().most_busy_streams, std::min(chunks, 4U));
  }
}

// Sixteen bursts of two packets, of which eight are in flight.
struct DeepQueue {
  static constexpr std::size_t depth = 8;
  static constexpr std::uint64_t key_seed = 1;

  DeepQueue(const Backend& backend, const Settings& settings)
      : feed(backend.open_bursts({"ttable", shape.cipher, shape.direction, settings, {2, depth}},
                                 SeededKeys(shape.cipher, shape.seed).all()),
             depth) {
    feed.run_and_check(pass);  // which allocates, and so waits
    controls() = {};
  }

  PassShape shape{
      .cipher = {Mode::gcm, 128}, .messages = {32, {580}}, .seed = key_seed, .burst = 2};
  Pass pass{shape, openssl_reference};
  Feed feed;
};

TEST_F(StandIn, BurstsThatWaitShareALaunchAndOverlapTheNext) {
  DeepQueue queue(*backend, settings);
  queue.feed.run_and_check(queue.pass);
  EXPECT_EQ(controls().launches.size(), 4U);
  EXPECT_EQ(controls().most_busy_streams, 2U);
  controls().ignores_waits = true;
  // Other bytes, since the staging memory still holds the last answer.
  ++queue.shape.seed;
  Pass other(queue.shape, SeededKeys(queue.shape.cipher, DeepQueue::key_seed), openssl_reference,
             {});
  EXPECT_THROW(queue.feed.run_and_check(other), WrongOutput);
}

TEST_F(StandIn, APollStartsABurstAndNeverWaitsForIt) {
  DeepQueue queue(*backend, settings);
  BurstContext& context = queue.feed.context();
  queue.feed.prepare(queue.pass);
  context.submit(queue.pass.burst(0));
  int polls = 0;
  while (!context.is_ready()) ++polls;
  EXPECT_EQ(polls, 3);  // the upload, the launch and the download
  context.wait();
  queue.pass.check_messages(0, 2);
}

TEST_F(StandIn, AnErrorAmongBurstsInFlightLeavesNoneOfThem) {
  DeepQueue queue(*backend, settings);
  controls().fault = Fault{"cudaLaunchKernel", 1};
  EXPECT_THROW(queue.feed.run_and_check(queue.pass), DeviceError);
  EXPECT_EQ(queued_work(), 0U);
  queue.feed.run_and_check(queue.pass);
}

TEST_F(StandIn, CbcEncryptionRunsAStreamInEachThreadAndStaysInsideAWatchdog) {
  settings.set("chunk", "1G");
  check_message(Mode::cbc, 3 * common::serial_launch_bytes);
  for (const Launched& each : controls().launches)
    EXPECT_EQ(std::get<Job>(each.job).blocks * block_bytes, common::serial_launch_bytes);

  controls() = {};
  test::check_burst(bursts(), burst_of({Mode::cbc, 128}, Direction::encrypt,
                                       {4016, common::serial_launch_bytes + 16, 16}));
  const auto& first = std::get<BurstJob>(controls().launches.at(0).job);
  EXPECT_EQ(std::pair(first.segments, first.lane_bits), std::pair(3U, 0U));
  EXPECT_EQ(std::get<BurstJob>(controls().launches.at(1).job).segments, 1U);
}

TEST_F(StandIn, WipesKeysBeforeItFreesThem) {
  const Block key = {1, 2, 3};
  common::open_lone(*backend, {"ttable", {Mode::gcm, 128}, Direction::encrypt, settings}, key);
  ASSERT_EQ(controls().freed_on_device.size(), 1U);
  EXPECT_EQ(controls().freed_on_device[0], std::vector<std::uint8_t>(23 * block_bytes));
}

TEST_F(StandIn, SaysWhyACardWillNotOpen) {
  struct Case {
    const char* function;
    cudaError_t error;
    const char* remedy;
  };
  for (const auto& [function, error, remedy] : std::initializer_list<Case>{
           {"cudaGetDeviceCount", cudaErrorNoDevice, "no NVIDIA card"},
           {"cudaGetDeviceCount", cudaErrorInsufficientDriver, "missing or too old"},
           {"cudaGetDeviceCount", cudaErrorStubLibrary, "missing or too old"},
           {"cudaGetDeviceCount", cudaErrorSystemDriverMismatch, "reboot"},
           {"cudaGetDeviceCount", cudaErrorCompatNotSupportedOnDevice, "reboot"},
           {"cudaGetDeviceCount", cudaErrorSystemNotReady, "fabricmanager"},
           {"cudaGetDeviceCount", cudaErrorInitializationError, "injected"},
           {"cudaSetDevice", cudaErrorDevicesUnavailable, "another process"},
           {"cudaSetDevice", cudaErrorMemoryAllocation, "memory is full"},
           {"cudaFuncGetAttributes", cudaErrorCallRequiresNewerDriver, "too old"},
           {"cudaFuncGetAttributes", cudaErrorNoKernelImageForDevice, "ARCHITECTURES"},
           {"cudaFuncGetAttributes", cudaErrorInvalidDeviceFunction, "ARCHITECTURES"},
           {"cudaFuncGetAttributes", cudaErrorInvalidPtx, "ARCHITECTURES"},
           {"cudaFuncGetAttributes", cudaErrorUnsupportedPtxVersion, "update the driver"},
           {"cudaFuncGetAttributes", cudaErrorJitCompilerNotFound, "ARCHITECTURES"},
           {"cudaFuncGetAttributes", cudaErrorJitCompilationDisabled, "ARCHITECTURES"}}) {
    for (const bool toolkit_has_clmad : {true, false}) {
      controls().toolkit_has_clmad = toolkit_has_clmad;
      controls().fault = Fault{function, 0, error};
      const std::string message = message_of<Unavailable>([&] { probe(spare); });
      EXPECT_TRUE(mentions(message, remedy));
      EXPECT_TRUE(mentions(message, cudaGetErrorName(error)));
    }
  }
  EXPECT_TRUE(mentions(probe(spare).versions, "sm=90;ghash=integer"));
}

// Those that cuda_runtime_api.h lists for each call that does work.
TEST_F(StandIn, NamesEachDocumentedErrorAndThenRecovers) {
  const std::pair<const char*, std::vector<cudaError_t>> documented[] = {
      {"cudaSetDevice", {cudaErrorInvalidDevice, cudaErrorDevicesUnavailable}},
      {"cudaMalloc", {cudaErrorInvalidValue, cudaErrorMemoryAllocation}},
      {"cudaMallocHost", {cudaErrorInvalidValue, cudaErrorMemoryAllocation}},
      {"cudaMemGetInfo", {cudaErrorInvalidValue, cudaErrorLaunchFailure}},
      {"cudaMemcpyAsync", {cudaErrorInvalidValue, cudaErrorInvalidMemcpyDirection}},
      {"cudaMemsetAsync", {cudaErrorInvalidValue}},
      {"cudaStreamCreateWithFlags", {cudaErrorInvalidValue}},
      {"cudaStreamSynchronize", {cudaErrorInvalidResourceHandle}},
      {"cudaDeviceGetAttribute", {cudaErrorInvalidDevice, cudaErrorInvalidValue}},
      {"cudaFuncSetAttribute", {cudaErrorInvalidDeviceFunction, cudaErrorInvalidValue}},
      {"cudaEventCreateWithFlags", {cudaErrorInvalidValue, cudaErrorMemoryAllocation}},
      {"cudaEventRecord", {cudaErrorInvalidValue, cudaErrorInvalidResourceHandle}},
      {"cudaEventElapsedTime",
       {cudaErrorNotReady, cudaErrorInvalidResourceHandle, cudaErrorUnknown}},
      {"cudaLaunchKernel",
       {cudaErrorInvalidDeviceFunction, cudaErrorInvalidConfiguration, cudaErrorLaunchFailure,
        cudaErrorLaunchTimeout, cudaErrorLaunchOutOfResources, cudaErrorSharedObjectInitFailed,
        cudaErrorInvalidPtx, cudaErrorUnsupportedPtxVersion, cudaErrorNoKernelImageForDevice,
        cudaErrorJitCompilerNotFound, cudaErrorJitCompilationDisabled}}};
  check_a_bit_of_everything();
  for (const auto& [function, errors] : documented) {
    for (const cudaError_t error : errors) {
      controls().fault = Fault{function, 0, error};
      EXPECT_TRUE(mentions(message_of<DeviceError>([&] { check_a_bit_of_everything(); }),
                           std::string(function) + ": " + cudaGetErrorName(error)));
    }
  }
  check_a_bit_of_everything();
}

// Only a call of a destructor may fail in silence, and then the output was right.
TEST_F(StandIn, LosesNothingWhicheverCallFails) {
  for (const char* wait : {"spin", "block"}) {
    settings.set("wait", wait);
    check_a_bit_of_everything();
    const std::size_t resources = live_resources();
    int reported = 0;
    int calls = 0;
    for (; !controls().fault; ++calls) {
      controls().fault = Fault{"", calls};
      try {
        check_a_bit_of_everything();
      } catch (const DeviceError& error) {
        EXPECT_TRUE(mentions(error.what(), controls().struck + ": "));
        ++reported;
      }
      ASSERT_EQ(live_resources(), resources) << controls().struck;
    }
    controls() = {};
    EXPECT_GT(reported, 100);
    EXPECT_LT(calls - reported, 20);
  }
}

TEST_F(StandIn, OneCaseFailsOfAStickyErrorAndTheRestSaySo) {
  int launches = 0;
  for (const cudaError_t error :
       {cudaErrorIllegalAddress, cudaErrorLaunchTimeout, cudaErrorAssert, cudaErrorLaunchFailure,
        cudaErrorHardwareStackError, cudaErrorIllegalInstruction, cudaErrorMisalignedAddress,
        cudaErrorInvalidAddressSpace, cudaErrorInvalidPc, cudaErrorECCUncorrectable}) {
    controls() = {};
    controls().crash = Fault{"", launches++ % 8, error};
    const std::string name = cudaGetErrorName(error);
    EXPECT_TRUE(mentions(message_of<DeviceError>([&] { check_a_bit_of_everything(); }), name));
    EXPECT_TRUE(mentions(message_of<Unavailable>([&] { check_a_bit_of_everything(); }),
                         "an earlier case ended with " + name));
  }
}

TEST_F(StandIn, LongMessagesAreRightFromPinnedAndPageableMemory) {
  settings.set("chunk", "48K");
  test::expect_long_messages_right(bursts());
  settings.set("memory", "pageable").set("wait", "block").set("streams", "2");
  test::expect_long_messages_right(bursts());
}

}  // namespace
}  // namespace stand_in
}  // namespace aesbench::cuda
