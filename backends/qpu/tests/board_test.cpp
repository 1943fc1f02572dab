#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>

#include <csignal>

#include "qpu/design.hpp"
#include "qpu/tests/fake_firmware.hpp"
#include "qpu/tests/support.hpp"

namespace aesbench::qpu::test {
namespace {

using Message = FakeFirmware::Message;

struct Pi {
  std::shared_ptr<FakeFirmware> firmware;

  explicit Pi(const std::string& chip = "bcm2836")
      : firmware(std::make_shared<FakeFirmware>(chip)) {}

  Device probe(const Options& options = {}) const {
    const auto backend = make_backend_on(firmware);
    return backend->probe("fixsliced", request_for(*backend, "", options).settings);
  }
  Cost run(std::size_t bytes = 16, const Options& options = {},
           const char* kernel = "fixsliced") const {
    const auto backend = make_backend_on(firmware);
    return checked_run(*backend, request_for(*backend, kernel, options), bytes);
  }
  std::unique_ptr<Context> open() const {
    const auto backend = make_backend_on(firmware);
    return backend->open(request_for(*backend, "fixsliced"), random_data(16, 1));
  }
};

TEST(Board, SendsTheDocumentedWords) {
  const Pi pi;
  const Device device = pi.probe();
  EXPECT_EQ(device.timing, Timing::measured);
  EXPECT_EQ(device.name, "Fake Pi, VideoCore IV");
  const std::vector<Message> expected = {
      {28, 0, 0x30012, 4, 4, 1, 0}, {36, 0, 0x3000c, 12, 12, 4096, 4096, 4, 0},
      {28, 0, 0x3000d, 4, 4, 1, 0}, {28, 0, 0x3000e, 4, 4, 1, 0},
      {28, 0, 0x3000f, 4, 4, 1, 0}, {28, 0, 0x30012, 4, 4, 0, 0}};
  EXPECT_EQ(pi.firmware->messages, expected);
  pi.run(8192);
  const Message launch = {40, 0, 0x30011, 16, 16, 12, 0xde000000, 0, 900, 0};
  EXPECT_NE(std::ranges::count(pi.firmware->messages, launch), 0);
}

TEST(Board, TheFirstChipGoesThroughTheSystemCache) {
  const Pi pi("bcm2835");
  pi.run();
  EXPECT_EQ(pi.firmware->messages[1][7], 0xc);
}

TEST(Board, CountsAsTheEmulatorDoes) {
  const Pi pi;
  for (const char* kernel : {"fixsliced", "ttable", "packed", "naive"}) {
    const Cost board = pi.run(20000, {{"qpus", "2"}}, kernel);
    const Cost model = pi.run(20000, {{"qpus", "2"}, {"device", "emulator"}}, kernel);
    for (const char* name : {"launches", "execute_clocks", "tmu_quads", "icache_misses"}) {
      EXPECT_EQ(counter(board, name), counter(model, name)) << kernel << ' ' << name;
    }
    EXPECT_EQ(board.clock_hz, 249999000);
    EXPECT_EQ(counter(board, "celsius"), 48.5);
    EXPECT_EQ(counter(board, "throttled"), 0);
    EXPECT_FALSE(board.seconds || board.setup_seconds || board.cycles);
  }
  EXPECT_TRUE(pi.firmware->clean());
}

TEST(Board, LaunchesStayFarBelowASecond) {
  const Pi pi;
  const auto backend = make_backend_on(pi.firmware);
  checked_run(*backend, request_for(*backend, "packed", {{"qpus", "1"}}, {}, Direction::decrypt),
              32768);
  EXPECT_LT(pi.firmware->longest_launch, 250e6 * 0.05);
}

TEST(Board, WarnsOfThrottlingAndCopesWithOldFirmware) {
  const Pi pi;
  pi.firmware->answers[0x30046] = 0x50005;
  pi.firmware->unknown_tag = 0x30047;
  const Cost cost = pi.run();
  EXPECT_EQ(counter(cost, "throttled"), 5);
  EXPECT_NE(cost.note.find("throttled"), std::string::npos);
  EXPECT_EQ(cost.clock_hz, 250e6);
}

TEST(Board, SaysWhyItIsBlockedAndLeavesNothing) {
  using F = FakeFirmware&;
  const std::pair<void (*)(F), const char*> cases[] = {
      {[](F f) { f.mailbox_error = EACCES; }, "root"},
      {[](F f) { f.mailbox_error = ENOENT; }, "Raspberry Pi's own kernel"},
      {[](F f) { f.memory_error = EACCES; }, "root"},
      {[](F f) { f.map_error = EPERM; }, "lockdown"},
      {[](F f) { f.put("sys/module/vc4/x", ""); }, "vc4-kms-v3d"},
      {[](F f) { f.answers[0x30012] = 1; }, "gpu_mem"},
      {[](F f) { f.unknown_tag = 0x30012; }, "gpu_mem"},
      {[](F f) { f.refused_tag = 0x30012; }, "gpu_mem"},
      {[](F f) { f.ioctl_errors[0x30012] = EINVAL; }, "32-bit program"},
      {[](F f) { f.answers[0x3000c] = 0; }, "cannot spare"},
      {[](F f) { f.unknown_tag = 0x3000c; }, "cannot spare"},
      {[](F f) { f.answers[0x3000d] = 0; }, "cannot spare"}};
  for (const auto& [spoil, words] : cases) {
    const Pi pi;
    spoil(*pi.firmware);
    expect_error<Unavailable>([&] { pi.probe(); }, words);
    EXPECT_TRUE(pi.firmware->clean()) << words;
    EXPECT_EQ(pi.probe({{"device", "emulator"}}).timing, Timing::simulated);
  }
}

TEST(Board, LeavesQpusOnThatWereOn) {
  const Pi pi;
  pi.firmware->enabled = true;
  pi.firmware->answers[0x30012] = 0x80000000;
  pi.run();
  EXPECT_NE(pi.firmware->messages.back()[2], 0x30012);
}

TEST(Board, OtherMachinesGetNoMessage) {
  for (const char* chip : {"bcm2711", "bcm2712"}) {
    const Pi pi(chip);
    expect_error<Unavailable>([&] { pi.probe(); }, "--backend gl");
    EXPECT_TRUE(pi.firmware->messages.empty());
  }
  const Pi pc("other");
  EXPECT_EQ(pc.probe().timing, Timing::simulated);
  expect_error<Unavailable>([&] { pc.probe({{"device", "board"}}); }, "not a Raspberry Pi");
  EXPECT_TRUE(pc.firmware->messages.empty());
}

TEST(Board, RefusesTheModelsSettings) {
  expect_error<InputError>([] { Pi().probe({{"mhz", "500"}}); }, "qpu.device=emulator");
}

TEST(Board, TakesALockBetweenProcesses) {
  const Pi pi;
  auto context = pi.open();
  const int other = ::open((pi.firmware->root() / "run/aesbench-qpu.lock").c_str(), O_RDWR);
  EXPECT_NE(flock(other, LOCK_EX | LOCK_NB), 0);
  context.reset();
  EXPECT_EQ(flock(other, LOCK_EX | LOCK_NB), 0);
  expect_error<Unavailable>([&] { pi.probe(); }, "another process");
  close(other);
}

TEST(Board, AfterATimeoutNothingIsFreedOrLaunched) {
  for (const bool from_linux : {false, true}) {
    const Pi pi;
    auto context = pi.open();
    if (from_linux) pi.firmware->ioctl_errors[0x30011] = ETIMEDOUT;
    pi.firmware->answers[0x30011] = 0x80000000;
    Data data(16);
    const auto process = [&] { context->process(data.data(), data.data(), data.size()); };
    expect_error<DeviceError>(process, "timed out");
    const std::size_t sent = pi.firmware->messages.size();
    expect_error<DeviceError>(process, "hung");
    context.reset();
    expect_error<Unavailable>([&] { pi.probe(); }, "hung");
    EXPECT_EQ(pi.firmware->messages.size(), sent);
  }
}

TEST(Board, TheSelfTestCatchesWrongAndStrayStores) {
  for (const auto& flaw : {std::pair(0, "self-test"), {-4, "outside"}, {64, "outside"}}) {
    const Pi pi;
    pi.firmware->after_launch = [&](Memory& memory, const Job& job) {
      const BusAddress field = job.uniforms + offsetof(Uniforms, output);
      const BusAddress target = memory.region(field, "").word(field) + flaw.first;
      memory.region(target, "").word(target) ^= 1;
    };
    expect_error<DeviceError>([&] { pi.open(); }, flaw.second);
    EXPECT_TRUE(pi.firmware->clean());
  }
}

volatile std::sig_atomic_t signals_seen = 0;

TEST(Board, ASignalGivesEverythingBackThenReachesTheEarlierHandler) {
  const Pi pi;
  void (*const handler)(int) = [](int) { signals_seen = 1; };
  const auto original = std::signal(SIGINT, handler);
  auto context = pi.open();
  std::raise(SIGINT);
  EXPECT_EQ(signals_seen, 1);
  EXPECT_TRUE(pi.firmware->clean());
  Data data(16);
  expect_error<DeviceError>([&] { context->process(data.data(), data.data(), 16); }, "signal");
  context.reset();
  EXPECT_EQ(std::signal(SIGINT, original), handler);
  pi.run();
}

// Says through a pipe when it has everything back, since the process that held it is gone by then.
struct ReportingFirmware : FakeFirmware {
  int pipe = -1;

  int property(std::uint32_t* message) override {
    const int error = FakeFirmware::property(message);
    return clean() && write(pipe, "c", 1) != 1 ? EIO : error;
  }
};

TEST(Board, ADyingProcessGivesEverythingBack) {
  for (const bool by_signal : {true, false}) {
    const auto firmware = std::make_shared<ReportingFirmware>();
    int ends[2];
    ASSERT_EQ(pipe(ends), 0);
    firmware->pipe = ends[1];
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
      const auto backend = make_backend_on(firmware);
      const auto context = backend->open(request_for(*backend, "packed"), random_data(16, 1));
      if (by_signal) std::raise(SIGTERM);
      std::exit(0);
    }
    close(ends[1]);
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_EQ(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM, by_signal);
    char report = 0;
    EXPECT_EQ(read(ends[0], &report, 1), 1);
    close(ends[0]);
  }
}

}  // namespace
}  // namespace aesbench::qpu::test
