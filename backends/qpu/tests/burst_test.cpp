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
  shapes.reserve(48);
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
  const auto loaded = backend().load(emulated("fixsliced", own).settings);
  EXPECT_EQ(loaded->info().kernels[0].modes, (std::vector{Mode::ecb, Mode::cbc, Mode::ctr}));
}

}  // namespace
}  // namespace aesbench::qpu::test
