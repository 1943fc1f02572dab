#include "aesbench/sweep.hpp"
#include "qpu/tests/burst_support.hpp"

namespace aesbench::qpu::test {
namespace {

constexpr Mode burst_modes[] = {Mode::ecb, Mode::cbc, Mode::ctr, Mode::xts, Mode::gcm};
constexpr Direction both_ways[] = {Direction::encrypt, Direction::decrypt};

Cost model_burst(Mode mode, Direction direction, const std::vector<Shape>& shapes,
                 const char* qpus = "12", unsigned seed = 1) {
  const Options options = {{"qpus", qpus}, {"lookups_outstanding", "4"}};
  return checked_burst(backend(), emulated("fixsliced", options, {mode, 256}, direction), shapes,
                       seed);
}

std::size_t legal_length(Mode mode, std::size_t bytes) {
  if (mode == Mode::gcm) return bytes;
  return mode == Mode::ecb || mode == Mode::cbc ? bytes / 16 * 16 + 16 : bytes + 16;
}

TEST(Bursts, RaggedOnesUnderManyKeysCrossChunks) {
  std::minstd_rand random(7);
  for (const Mode mode : burst_modes) {
    for (const Direction direction : both_ways) {
      std::vector<Shape> shapes(70);
      for (Shape& shape : shapes) {
        const std::size_t most = random() % 8 == 0 ? 9000 : 300;
        shape = {legal_length(mode, random() % most), static_cast<std::uint32_t>(random() % 11),
                 random() % (random() % 8 == 0 ? 600 : 20),
                 random() % 3 == 0 ? 1 + random() % 64 : 12};
      }
      EXPECT_GT(counter(model_burst(mode, direction, shapes, "1"), "launches"), 1);
    }
  }
}

// The powers of H then need four digits, and the additional data fills chunks of its own.
TEST(Bursts, LongGcmAndXtsMessagesCrossChunks) {
  for (const Direction direction : both_ways) {
    model_burst(Mode::gcm, direction, {{70001, 0, 40001}, {0, 1, 0}}, "2");
    model_burst(Mode::xts, direction, {{70001}, {17, 1}, {513}, {127}, {129}}, "2");
  }
}

TEST(Bursts, KeysShareLaunches) {
  const std::pair<Mode, int> launches[] = {
      {Mode::ecb, 1}, {Mode::cbc, 1}, {Mode::ctr, 1}, {Mode::xts, 2}, {Mode::gcm, 2}};
  std::vector<Shape> shapes;
  for (std::uint32_t key = 0; key < 48; ++key) shapes.push_back({64, key});
  for (const auto& [mode, count] : launches) {
    EXPECT_EQ(counter(model_burst(mode, Direction::encrypt, shapes), "launches"), count);
  }
}

TEST(Bursts, TimeIgnoresKeysAndData) {
  const std::vector<Shape> shapes = {{1504, 0}, {48, 1}, {592, 2, 13, 16}};
  for (const Mode mode : burst_modes) {
    for (const Direction direction : both_ways) {
      EXPECT_EQ(model_burst(mode, direction, shapes, "2", 1).cycles,
                model_burst(mode, direction, shapes, "2", 2).cycles);
    }
  }
}

TEST(Bursts, EachProgramStaysInTheInstructionCache) {
  for (const Mode mode : burst_modes) {
    for (const Direction direction : both_ways) {
      EXPECT_EQ(counter(model_burst(mode, direction, {{2048}}, "1"), "icache_misses"),
                counter(model_burst(mode, direction, {{4000}}, "1"), "icache_misses"))
          << to_string(mode) << ' ' << to_string(direction);
    }
  }
}

TEST(Bursts, TheHostPaysOnceForACallAndForEachMessage) {
  const auto host_seconds = [](const Options& options) {
    return checked_burst(backend(), emulated("fixsliced", options), std::vector<Shape>(10, {16}))
        .cpu_seconds.value_or(0);
  };
  const double usual = host_seconds({});
  EXPECT_NEAR(host_seconds({{"host_us", "238"}}) - usual, 100e-6, 1e-12);
  EXPECT_NEAR(host_seconds({{"message_us", "2"}}) - usual, 10e-6, 1e-12);
}

TEST(Bursts, TooManyKeysAreRefused) {
  const Data key(16);
  const std::vector<Bytes> keys(100'000, key);
  const Request request = emulated("fixsliced", {}, {Mode::gcm, 128});
  expect_error<Unsupported>([&] { backend().open_bursts(request, keys); }, "256 MiB");
}

TEST(Bursts, AUsersProgramLacksGcmAndXts) {
  const Options own = {{"program", TEST_SOURCE_DIR "/tests/example.qasm"}};
  for (const Mode mode : {Mode::gcm, Mode::xts}) {
    const Request request = emulated("fixsliced", own, {mode, 128});
    const Data key = random_data(request.cipher.key_bytes(), 1);
    expect_error<Unsupported>([&] { backend().open(request, key); }, "only ECB, CBC and CTR");
  }
}

struct Target {
  PlanOptions plan;
  double kernel_mbps;
  double whole_mbps = 0;
};

TEST(TargetsSlow, GcmXtsAndBursts) {
  const auto size = [](const char* bytes, const char* cipher) {
    return PlanOptions{.sizes = {bytes}, .ciphers = {cipher}, .directions = {"both"}};
  };
  const auto workload = [](const char* name, const char* direction, const char* keys = "1") {
    return PlanOptions{
        .workloads = {name}, .bursts = {"4096"}, .keys = {keys}, .directions = {direction}};
  };
  PlanOptions pages = workload("pages", "encrypt");
  pages.bursts = {"384"};
  Target targets[] = {{size("1M", "aes-128-gcm"), 110},
                      {size("16M", "aes-128-gcm"), 110, 85},
                      {workload("esp-imix", "both"), 80},
                      {workload("esp-imix", "both", "64"), 40},
                      {workload("dm-crypt", "encrypt"), 120, 80},
                      {workload("dm-crypt", "decrypt"), 100, 80},
                      {workload("dm-crypt-4k", "encrypt"), 120},
                      {workload("dm-crypt-4k", "decrypt"), 100},
                      {pages, 100}};
  Backends backends;
  backends.push_back(make_backend());
  for (Target& target : targets) {
    target.plan.backends = {"qpu"};
    target.plan.settings = {"qpu.device=emulator"};
    const std::vector<ResultRow> rows = sweep(backends, target.plan);
    ASSERT_FALSE(rows.empty());
    for (const ResultRow& row : rows) {
      SCOPED_TRACE(row["workload"] + ' ' + row["cipher"] + ' ' + row["direction"]);
      EXPECT_EQ(row["timing"], "simulated");
      EXPECT_GE(row.number("kernel_bytes_per_second").value_or(0), target.kernel_mbps * 1e6);
      EXPECT_GE(row.number("bytes_per_second").value_or(0), target.whole_mbps * 1e6);
    }
  }
}

}  // namespace
}  // namespace aesbench::qpu::test
