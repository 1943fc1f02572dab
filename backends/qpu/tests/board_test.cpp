#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>

#include <csignal>

#include "common/user_files.hpp"
#include "pass/feed.hpp"
#include "qpu/board/board.hpp"
#include "qpu/board/wide_copy.hpp"
#include "qpu/bursts/bursts.hpp"
#include "qpu/design.hpp"
#include "qpu/emulator/model_gpu.hpp"
#include "qpu/tests/burst_support.hpp"
#include "qpu/tests/fake_firmware.hpp"

namespace aesbench::qpu::test {
namespace {

using Property = FakeFirmware::Message;

constexpr const char* v3d_status = "proc/device-tree/soc/v3d@7ec00000/status";
const Options by_registers = {{"launch", "registers"}, {"qpus", "2"}};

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
  std::unique_ptr<common::LoneContext> open(const Options& options = {}) const {
    const auto backend = make_backend_on(firmware);
    return common::open_lone(*backend, request_for(*backend, "fixsliced", options),
                             random_data(16, 1));
  }
};

TEST(Board, SendsTheDocumentedWords) {
  const Pi pi;
  const Device device = pi.probe();
  EXPECT_EQ(device.timing, Timing::measured);
  EXPECT_EQ(device.name, "Fake Pi, VideoCore IV");
  const std::vector<Property> expected = {
      {28, 0, 0x30012, 4, 4, 1, 0}, {36, 0, 0x3000c, 12, 12, 4096, 4096, 4, 0},
      {28, 0, 0x3000d, 4, 4, 1, 0}, {28, 0, 0x3000e, 4, 4, 1, 0},
      {28, 0, 0x3000f, 4, 4, 1, 0}, {28, 0, 0x30012, 4, 4, 0, 0}};
  EXPECT_EQ(pi.firmware->messages, expected);
  pi.run(8192);
  const Property launch = {40, 0, 0x30011, 16, 16, 12, 0xde000000, 0, 900, 0};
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
    EXPECT_EQ(board.throttled, 0U);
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

TEST(Board, CountsThrottlingAndCopesWithOldFirmware) {
  const Pi pi;
  pi.firmware->answers[0x30046] = 0x50005;
  pi.firmware->unknown_tag = 0x30047;
  const Cost cost = pi.run();
  EXPECT_EQ(cost.throttled, 5U);
  EXPECT_EQ(counter(cost, "throttle_flags"), 0x50005);
  EXPECT_EQ(cost.clock_hz, 250e6);
}

TEST(Board, SaysWhenTheClockIsUnderItsMaximum) {
  const Pi pi;
  EXPECT_EQ(pi.run().note, "");
  pi.firmware->max_hz = 300'000'000;
  const Cost slow = pi.run();
  EXPECT_TRUE(slow.note.starts_with("the QPUs ran at 250 MHz, of a possible 300;")) << slow.note;
  EXPECT_EQ(counter(slow, "max_clock_hz"), 300e6);
  pi.firmware->answers[0x30046] = 0x50005;
  EXPECT_EQ(pi.run().note, "") << "it would hide the warning about throttling";
  pi.firmware->answers.clear();
  pi.firmware->unknown_tag = 0x30004;
  EXPECT_EQ(pi.run().note, "");
}

TEST(Board, MoreKeysTakeNoMoreGpuMemory) {
  const Pi pi;
  const auto backend = make_backend_on(pi.firmware);
  std::size_t most_allocations = 0;
  pi.firmware->after_launch = [&](Memory&, const Job&) {
    most_allocations = std::max(most_allocations, pi.firmware->allocations.size());
  };
  for (const char* kernel : {"ttable", "packed", "naive"}) {
    checked_burst(*backend, request_for(*backend, kernel, {{"qpus", "1"}}),
                  {{16, 1999}, {32, 0}, {16, 7}, {16, 7}, {16, 1999}});
  }
  // The list of jobs, the code, the key, and the staging memory.
  EXPECT_EQ(most_allocations, 4U);
}

TEST(Board, SaysWhyItIsBlockedAndLeavesNothing) {
  using F = FakeFirmware&;
  const std::pair<void (*)(F), const char*> cases[] = {
      {[](F f) { f.mailbox_error = EACCES; }, "root"},
      {[](F f) { f.mailbox_error = ENOENT; }, "Raspberry Pi's own kernel"},
      {[](F f) { f.memory_error = EACCES; }, "root"},
      {[](F f) { f.map_error = EPERM; }, "lockdown"},
      {[](F f) { f.put(v3d_status, std::string("okay\0", 5)); }, "device tree"},
      {[](F f) { std::filesystem::remove(f.root() / v3d_status); }, "vc4-kms-v3d"},
      {[](F f) { f.answers[0x30012] = 1; }, "gpu_mem"},
      {[](F f) { f.unknown_tag = 0x30012; }, "gpu_mem"},
      {[](F f) { f.refused_tag = 0x30012; }, "gpu_mem"},
      {[](F f) { f.ioctl_errors[0x30012] = ENOTTY; }, "32-bit program"},
      {[](F f) { f.ioctl_errors[0x30012] = EINVAL; }, "would not enable"},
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

TEST(Board, NamesTheGpuMemThatManyKeysNeed) {
  const Pi pi;
  const auto gpu = board_gpu(Board::open(pi.firmware), Launching::mailbox);
  pi.firmware->answers[0x3000c] = 0;
  expect_error<Unavailable>([&] { gpu->allocate(3 << 20); }, "gpu_mem=64 ");
  expect_error<Unavailable>([&] { gpu->allocate(200 << 20); }, "gpu_mem=256 ");
}

TEST(Board, AVc4ModuleThatDoesNotOwnV3dIsNoObstacle) {
  const Pi pi;
  pi.firmware->put("sys/module/vc4/x", "");
  EXPECT_EQ(pi.probe().timing, Timing::measured);
}

TEST(Board, CopiesAnyLengthAtAnyAlignmentAndTouchesNothingElse) {
  const Data source = random_data(200, 1);
  for (std::size_t word = 0; word < 9; ++word) {
    for (std::size_t bytes = 0; bytes < 140; ++bytes) {
      const std::size_t shift = (word + bytes / 3) % 5;
      alignas(wide_bytes) std::array<std::uint32_t, 64> mapped;
      mapped.fill(~0U);
      copy_to_gpu(&mapped[word], Bytes(source).subspan(shift, bytes));
      Data expected(sizeof mapped, 0xff);
      std::fill_n(&expected[4 * word], round_up(bytes, 4), 0);
      std::copy_n(&source[shift], bytes, &expected[4 * word]);
      ASSERT_TRUE(std::ranges::equal(bytes_of(mapped), expected)) << word << ' ' << bytes;

      Data back(200), wanted(200);
      copy_from_gpu(std::span(back).subspan(shift, bytes), &mapped[word]);
      std::copy_n(&source[shift], bytes, &wanted[shift]);
      ASSERT_EQ(back, wanted) << word << ' ' << bytes;
    }
  }
}

TEST(Board, RunsBurstsByEitherLaunch) {
  const Pi pi;
  const auto on_pi = make_backend_on(pi.firmware);
  const std::vector<Shape> shapes = {{9008, 1}, {48}, {20000, 2, 33, 7}};
  for (const char* launch : {"registers", "mailbox"}) {
    for (const Mode mode : {Mode::xts, Mode::gcm}) {
      const Options options = {{"launch", launch}, {"qpus", "1"}};
      const Cost cost =
          checked_burst(*on_pi, request_for(*on_pi, "fixsliced", options, {mode, 128}), shapes);
      EXPECT_GT(counter(cost, "copy_in_mbps"), 0);
      EXPECT_GT(counter(cost, "copy_out_mbps"), 0);
    }
  }
  EXPECT_TRUE(pi.firmware->clean());
}

// Ragged bursts under three keys, six in flight, each checked as soon as its wait returns.
void check_bursts_in_flight(const Pi& pi, Cipher cipher, Direction direction) {
  constexpr std::size_t depth = 6;
  PassShape shape{.cipher = cipher, .direction = direction, .keys = 3, .burst = 4};
  for (std::uint32_t i = 0; i < 45; ++i) shape.messages.push_back({16 * (1 + i * i % 7), i % 3});
  const auto backend = make_backend_on(pi.firmware);
  Request request = request_for(*backend, "fixsliced", {{"qpus", "1"}}, cipher, direction);
  request.demand = {.burst = shape.burst, .depth = depth};
  Feed feed(backend->open_bursts(request, SeededKeys(cipher, shape.seed, shape.keys).all()), depth);
  Pass pass(shape, openssl_reference, {});
  EXPECT_NO_THROW(feed.run_and_check(pass)) << to_string(cipher);
}

TEST(Board, KeepsBurstsInFlight) {
  for (const bool has_threads : {false, true}) {
    const Pi pi;
    pi.firmware->has_threads = has_threads;
    for (const Mode mode : {Mode::cbc, Mode::xts, Mode::gcm}) {
      check_bursts_in_flight(pi, {mode, 128},
                             has_threads ? Direction::decrypt : Direction::encrypt);
    }
    EXPECT_TRUE(pi.firmware->clean());
  }
}

// Drops every wait, as a faulty driver would.
class Impatient final : public Gpu {
 public:
  explicit Impatient(std::unique_ptr<Gpu> gpu) : gpu_(std::move(gpu)) {}

  BusAddress allocate(std::size_t bytes) override { return gpu_->allocate(bytes); }
  void release(BusAddress allocation) override { gpu_->release(allocation); }
  void write(BusAddress to, Bytes from) override { gpu_->write(to, from); }
  void read(BusAddress from, std::span<std::uint8_t> to) override { gpu_->read(from, to); }
  Ticket start(std::vector<Launch> launches, Thread /*thread*/) override {
    return gpu_->start(std::move(launches), Thread::second);
  }
  bool has_ended(Ticket /*ticket*/) override { return true; }
  void wait(Ticket /*ticket*/) override {}
  void open_account(bool /*wanted*/) override {}
  Cost take_cost() override { return {}; }

 private:
  std::unique_ptr<Gpu> gpu_;
};

TEST(Board, AMissingWaitGivesWrongBytes) {
  const Pi pi;
  const auto board = Board::open(pi.firmware);
  const auto gpu = [&] { return board_gpu(board, Launching::mailbox); };
  const Variant variant{{Mode::ctr, 128}, Direction::encrypt};
  const auto expected = run_sample_burst(std::make_unique<ModelGpu>(Parameters{}), variant, 1);
  EXPECT_EQ(run_sample_burst(gpu(), variant, 1), expected);
  EXPECT_NE(run_sample_burst(std::make_unique<Impatient>(gpu()), variant, 1), expected);
}

TEST(Board, ALaunchThatFailsLeavesNothingInFlight) {
  const Pi pi;
  pi.firmware->has_threads = true;
  const auto backend = make_backend_on(pi.firmware);
  const PassShape shape{.cipher = {Mode::ecb, 128}, .messages = {8, {32}}};
  Request request = request_for(*backend, "fixsliced", {{"qpus", "1"}});
  request.demand = {.burst = 1, .depth = 4};
  Feed feed(backend->open_bursts(request, SeededKeys(shape.cipher, shape.seed).all()), 4);
  Pass pass(shape, openssl_reference, {});
  pi.firmware->ioctl_errors[0x30011] = EIO;
  expect_error<DeviceError>([&] { feed.run_and_check(pass); }, "refused the launch");
  pi.firmware->ioctl_errors.clear();
  EXPECT_NO_THROW(feed.run_and_check(pass));
}

TEST(Board, TheRegistersLaunchWithoutTheFirmware) {
  const Pi pi;
  EXPECT_EQ(counter(pi.run(20000, by_registers), "execute_clocks"),
            counter(checked_run(backend(), emulated("fixsliced", by_registers), 20000),
                    "execute_clocks"));
  for (const Property& message : pi.firmware->messages) EXPECT_NE(message[2], 0x30011);
  pi.firmware->put("proc/device-tree/soc/ranges", "");
  expect_error<Unavailable>([&] { pi.probe(by_registers); }, "qpu.launch=mailbox");
  pi.run();
}

TEST(Board, AMissingFlushGivesWrongBytes) {
  for (const unsigned cache_control : {0x020, 0x024}) {
    const Pi pi;
    const auto context = pi.open(by_registers);
    const auto encrypted = [&](std::uint8_t filling) {
      Data data(16, filling);
      context->process(data.data(), data.data(), data.size());
      return data;
    };
    const Data of_ones = encrypted(1), of_twos = encrypted(2);
    EXPECT_NE(of_ones, of_twos);
    pi.firmware->dead_register = cache_control;
    EXPECT_EQ(encrypted(1), of_twos);
  }
}

TEST(Board, ATimeoutInTheRegistersIsMendedByCyclingThePower) {
  const Pi pi;
  auto context = pi.open(by_registers);
  Data before(16), data(16);
  const Cost first = context->profile(data.data(), before.data(), 16);
  pi.firmware->stuck = true;
  expect_error<DeviceError>([&] { context->process(data.data(), data.data(), 16); }, "reset");
  const Cost again = context->profile(data.data(), data.data(), 16);
  EXPECT_EQ(data, before);
  EXPECT_EQ(counter(again, "execute_clocks"), counter(first, "execute_clocks"));
  context.reset();
  EXPECT_TRUE(pi.firmware->clean());
}

TEST(Board, IfThePowerStaysOnATimeoutIsFinal) {
  const Pi pi;
  auto context = pi.open(by_registers);
  pi.firmware->stuck = pi.firmware->power_stays_on = true;
  Data data(16);
  expect_error<DeviceError>([&] { context->process(data.data(), data.data(), 16); },
                            "still be running");
  context.reset();
  EXPECT_FALSE(pi.firmware->allocations.empty());
  expect_error<Unavailable>([&] { pi.probe(); }, "hung");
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
    data.resize(65536);  // for which it would want more staging memory
    expect_error<DeviceError>(process, "hung");
    expect_error<DeviceError>([&] { pi.open(); }, "hung");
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

constexpr const char* example_program = TEST_SOURCE_DIR "/tests/example.qasm";

std::ptrdiff_t launches_on(const Pi& pi) {
  return std::ranges::count(pi.firmware->messages, 0x30011U,
                            [](const Property& message) { return message[2]; });
}

TEST(Board, AProgramMeetsTheEmulatorAgainForEachCase) {
  const Pi pi;
  const auto on_pi = make_backend_on(pi.firmware);
  const ProgramFile for_ecb(backend().dump(emulated("ttable"), DumpFormat::binary));
  std::map<std::string, std::shared_ptr<const Backend>> loaded;
  const auto open = [&](const char* kernel, const std::string& path, const char* qpus, Mode mode) {
    const Request request =
        request_for(*on_pi, kernel, {{"program", path}, {"qpus", qpus}}, {mode, 128});
    if (!loaded.contains(path)) loaded[path] = on_pi->load(request.settings);
    common::open_lone(*loaded[path], request, random_data(16, 1), false);
  };
  open("packed", example_program, "1", Mode::ecb);
  open("ttable", for_ecb.path, "1", Mode::ecb);
  const auto launches = launches_on(pi);
  open("packed", example_program, "1", Mode::ecb);
  // It interrupts the host as soon as one job is done, which is safe only if that is alone.
  expect_error<DeviceError>([&] { open("packed", example_program, "12", Mode::ecb); },
                            "interrupted");
  // A pass is then 16 bytes, and it stores 256.
  expect_error<DeviceError>([&] { open("ttable", for_ecb.path, "1", Mode::cbc); },
                            "outside its output");
  EXPECT_EQ(launches_on(pi), launches);
}

TEST(Board, ASlowProgramGetsNoLaunchThatWouldTimeOut) {
  // An iteration takes 4 ms.
  std::string source = common::read_program_file(example_program, 1 << 20);
  const std::string label = ":iteration\n";
  source.insert(source.find(label) + label.size(),
                "ldi r0, 50000\n:wait\nsub.setf r0, r0, 1\nbrr.anynz -, r:wait\nnop\nnop\nnop\n");
  const ProgramFile file(source);
  const Pi pi;
  const auto backend = make_backend_on(pi.firmware);
  const Request request = request_for(*backend, "packed", {{"program", file.path}, {"qpus", "1"}});
  const auto loaded = backend->load(request.settings);
  for (int opening = 0; opening < 2; ++opening) {
    const auto context = common::open_lone(*loaded, request, random_data(16, 1), false);
    Data data(65536);
    context->process(data.data(), data.data(), 256);
    expect_error<Unsupported>([&] { context->process(data.data(), data.data(), data.size()); },
                              "could hang the board");
  }
}

template <typename Action>
int status_of_child(Action action) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) _exit(action());
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

TEST(Board, AForkedChildLeavesItsParentsMemoryAlone) {
  const Pi pi;
  auto context = pi.open();
  Data data(16);
  context->process(data.data(), data.data(), data.size());
  const std::size_t sent = pi.firmware->messages.size();
  const auto use_and_close = [&] {
    try {
      context->process(data.data(), data.data(), data.size());
      return 1;
    } catch (const DeviceError&) {
      context.reset();
    }
    const bool unmapped = pi.firmware->abandoned == pi.firmware->allocations.size();
    return unmapped && pi.firmware->messages.size() == sent ? 0 : 2;
  };
  EXPECT_EQ(status_of_child(use_and_close), 0);
  context->process(data.data(), data.data(), data.size());
}

// The thread that would end the launch stays with the parent.
TEST(Board, AForkedChildCannotWaitForItsParentsBursts) {
  const Pi pi;
  const auto backend = make_backend_on(pi.firmware);
  const PassShape shape{.cipher = {Mode::ecb, 128}, .messages = {1, {32}}};
  Request request = request_for(*backend, "fixsliced", {{"qpus", "1"}});
  request.demand = {.burst = 1, .depth = 2};
  const auto context = backend->open_bursts(request, SeededKeys(shape.cipher, shape.seed).all());
  Pass pass(shape, openssl_reference, {});
  pass.prepare();
  context->submit(pass.burst(0));
  const auto poll = [&] {
    try {
      context->is_ready();
      return 1;
    } catch (const DeviceError&) {
      return 0;
    }
  };
  EXPECT_EQ(status_of_child(poll), 0);
  context->wait();
  EXPECT_NO_THROW(pass.check());
}

TEST(Board, OurHandlerMayBePutBackAfterTheBoardHasClosed) {
  const Pi pi;
  const int status = status_of_child([&] {
    struct sigaction saved = {};
    auto context = pi.open();
    sigaction(SIGTERM, nullptr, &saved);
    context.reset();
    sigaction(SIGTERM, &saved, nullptr);
    context = pi.open();
    return std::raise(SIGTERM);
  });
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM) << status;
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
  for (const int number : {SIGTERM, SIGVTALRM, 0}) {
    const auto firmware = std::make_shared<ReportingFirmware>();
    int ends[2];
    ASSERT_EQ(pipe(ends), 0);
    firmware->pipe = ends[1];
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
      const auto backend = make_backend_on(firmware);
      const auto context =
          common::open_lone(*backend, request_for(*backend, "packed"), random_data(16, 1));
      if (number != 0) std::raise(number);
      std::exit(0);
    }
    close(ends[1]);
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_EQ(WIFSIGNALED(status) ? WTERMSIG(status) : 0, number);
    char report = 0;
    EXPECT_EQ(read(ends[0], &report, 1), 1);
    close(ends[0]);
  }
}

}  // namespace
}  // namespace aesbench::qpu::test
