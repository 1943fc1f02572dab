// Bursts, XTS and GCM: on any machine, across launches, and within their cycles.
#include "common/ghash.hpp"
#include "vortex/tests/burst_cases.hpp"

namespace aesbench::vortex {
namespace {

constexpr Direction both_ways[] = {Direction::encrypt, Direction::decrypt};
constexpr Cipher gcm_128 = {Mode::gcm, 128};
const Values one_core = {{"cores", "1"}};

// Every function of every build. The simulator fails a divergent branch or a foreign instruction.
TEST(Bursts, AreRaggedOnRandomMachinesOfEachInstructionSet) {
  unsigned seed = 0;
  for (const Kernel& kernel : backend().info().kernels) {
    if (!kernel.supports(gcm_128, Direction::encrypt)) continue;
    for (const Cipher cipher : all_ciphers()) {
      for (const char* isa : {"paper", "ratified", "zbkc", "custom"}) {
        for (const Direction direction : both_ways) {
          if (!kernel.supports(cipher, direction)) continue;
          Samples samples(cipher, 3, ++seed);
          const auto up_to = [&](unsigned most) { return 1 + samples.random() % most; };
          for (unsigned left = up_to(12); left > 0; --left) {
            Sample& sample = samples.add(up_to(left % 4 == 0 ? 500 : 70) - 1, up_to(50) - 1);
            if (cipher.mode == Mode::gcm && left % 3 == 0) sample.iv = samples.bytes(up_to(70));
          }
          checked_burst(kernel.name, samples, direction,
                        {{"isa", isa},
                         {"ghash", cipher.key_bits == 192 ? "table" : "multiply"},
                         {"cores", std::to_string(up_to(3))},
                         {"warps", std::to_string(up_to(3))},
                         {"threads", std::to_string(up_to(6))}});
        }
      }
    }
  }
}

TEST(Bursts, TakeOneLaunchUnderAnyKeys) {
  for (const Mode mode : {Mode::ecb, Mode::cbc, Mode::ctr, Mode::xts, Mode::gcm}) {
    Samples samples({mode, 128}, 70);
    for (size_t i = 0; i < 300; ++i) samples.add(i % 70, i % 20);
    const Cost cost = checked_burst("tuned", samples, Direction::encrypt, {{"isa", "zbkc"}});
    EXPECT_EQ(counter_of(cost, "launches"), 1);
  }
}

TEST(Bursts, CarryLongMessagesAcrossLaunches) {
  for (const Mode mode : {Mode::ecb, Mode::cbc, Mode::ctr, Mode::xts, Mode::gcm}) {
    Samples samples({mode, 256}, 2);
    samples.add(3 * 4096 + 21, 9000);
    samples.add(40);
    Sample& last = samples.add(4096 + 5);
    if (mode == Mode::ctr) last.iv.assign(wrapping_iv.begin(), wrapping_iv.end());
    if (mode == Mode::gcm) last.iv = samples.bytes(128);
    for (const Direction direction : both_ways) {
      const Cost cost = checked_burst("tuned", samples, direction,
                                      {{"cores", "2"}, {"isa", "zbkc"}, {"launch_bytes", "4K"}});
      EXPECT_GE(counter_of(cost, "launches"), 5);
    }
  }
}

// A launch has room for 17 of these messages, and the machine has 16 threads.
TEST(Bursts, LeaveNoThreadIdleInAFullLaunchOfCbcStreams) {
  const auto cycles = [](size_t count) {
    Samples samples({Mode::cbc, 128}, 1);
    while (samples.messages.size() < count) samples.add(240);
    return cycles_of(
        checked_burst("tuned", samples, Direction::encrypt, {one_core[0], {"launch_bytes", "4K"}}));
  };
  EXPECT_EQ(cycles(48), 3 * cycles(16));
}

// The machine has 16 threads, so whole messages would take two turns.
TEST(Bursts, ShareOutTheFewMessagesThatAreLeftOver) {
  for (const Mode mode : {Mode::ecb, Mode::cbc, Mode::ctr, Mode::xts, Mode::gcm}) {
    const auto cost = [&](size_t count) {
      Samples samples({mode, 128}, 1);
      while (samples.messages.size() < count) samples.add(512);
      return checked_burst("tuned", samples, Direction::decrypt, one_core);
    };
    const Cost left_over = cost(20);
    EXPECT_EQ(counter_of(left_over, "tasks"), 16 + 4 * 4) << to_string(mode);
    EXPECT_LT(cycles_of(left_over), 0.9 * cycles_of(cost(32))) << to_string(mode);
  }
}

TEST(Bursts, RunOnTheLargestMachine) {
  Samples samples({Mode::xts, 128}, 5);
  for (size_t i = 0; i < 70; ++i) samples.add(16 + 3 * i);
  checked_burst("tuned", samples, Direction::decrypt,
                {{"cores", "64"}, {"warps", "32"}, {"threads", "32"}});
}

TEST(Gcm, CountsInThirtyTwoBitsAlone) {
  using namespace common;
  Samples samples(gcm_128, 1);
  const auto encrypted = [&](const Block& block) {
    const Sample sample{.iv = {}, .additional = {}, .text = {block.begin(), block.end()}};
    Block result;
    std::ranges::copy(openssl_encryption({Mode::ecb, 128}, samples.keys[0], sample).text,
                      result.begin());
    return result;
  };
  // The IV of 16 bytes that hashes to `wrapping_iv`, by way of H^(2^128 - 2).
  HashElement power = hash_key(encrypted({})), inverse = hash_one;
  for (int bit = 1; bit < 128; ++bit)
    inverse = hash_product(inverse, power = hash_product(power, power));
  HashElement element = hash_product(hash_element(wrapping_iv), inverse);
  element ^= hash_element(hash_lengths(0, block_bytes));
  const Block iv = hash_block(hash_product(element, inverse));
  Sample& sample = samples.add(0);
  sample = {.iv = {iv.begin(), iv.end()}, .additional = {}, .text = std::vector<uint8_t>(1600)};

  Block wrapped = wrapping_iv;
  std::fill(wrapped.begin() + 12, wrapped.end(), 0);
  const auto stream = openssl_encryption(gcm_128, samples.keys[0], sample).text;
  ASSERT_TRUE(std::ranges::equal(Bytes(stream).subspan(70 * 16, 16), encrypted(wrapped)));
  checked_burst("tuned", samples, Direction::encrypt, one_core);
}

TEST(Gcm, ALongHashIsNoRunaway) {
  Samples samples(gcm_128, 1);
  samples.add(0, 8000);
  checked_burst("tuned", samples, Direction::encrypt,
                {{"cores", "1"}, {"warps", "1"}, {"threads", "1"}});
}

TEST(Gcm, RefusesWhatIsPastItsLimits) {
  const Request request =
      request_for("tuned", "aes-128-gcm", Direction::encrypt, {{"ghash", "table"}});
  const Block key = {};
  Block tag;
  const std::vector<uint8_t> iv(65537);
  EXPECT_THROW(common::open_lone(backend(), request, key)
                   ->process_whole({.iv = iv, .additional_data = {}, .tag = tag}),
               Unsupported);
  EXPECT_THROW(backend().open_bursts(request, std::vector<Bytes>(100'000, key)), Unsupported);
}

TEST(Bursts, TakeTheSameCyclesForAnyKeysAndDataUnlessTheyHashByTable) {
  const auto same_cycles = [](Mode mode, const char* setting, const char* value) {
    const auto cycles = [&](unsigned seed) {
      Samples samples({mode, 128}, 2, seed);
      for (const size_t bytes : {600, 44, 333}) samples.add(bytes, 20);
      if (mode == Mode::gcm) samples.messages[1].iv = samples.bytes(30);
      return checked_burst("tuned", samples, Direction::decrypt, {one_core[0], {setting, value}})
          .cycles;
    };
    return cycles(1) == cycles(2);
  };
  for (const char* isa : {"paper", "ratified", "zbkc", "custom"}) {
    for (const Mode mode : {Mode::cbc, Mode::xts, Mode::gcm}) {
      EXPECT_TRUE(same_cycles(mode, "isa", isa)) << isa << ' ' << to_string(mode);
    }
  }
  EXPECT_FALSE(same_cycles(Mode::gcm, "ghash", "table"));
}

TEST(Bursts, ChargeForTheirTapesAndTheHostsWork) {
  Samples samples({Mode::ecb, 128}, 4);
  for (int i = 0; i < 4; ++i) samples.add(32);
  const Cost cost =
      checked_burst("tuned", samples, Direction::encrypt, {{"link_mbps", "1"}, {"task_us", "3"}});
  // The arguments, the warp's entry, four tasks of a header and text, and the text again.
  EXPECT_DOUBLE_EQ(cost.copy_seconds.value_or(0), (28 + 16 + 4 * (32 + 32) + 4 * 32) * 1e-6);
  EXPECT_DOUBLE_EQ(cost.seconds.value_or(0),
                   cost.kernel_seconds.value_or(0) + cost.copy_seconds.value_or(0) + 12e-6);
  EXPECT_DOUBLE_EQ(cost.host_seconds.value_or(0), 12e-6);
}

constexpr size_t two_mib = 2 << 20;

double cycles_of_stream(const char* cipher, size_t bytes) {
  return cycles_of(checked_cost(request_for("tuned", cipher), bytes));
}

double cycles_of_burst(Cipher cipher, size_t count, size_t bytes, const Values& values = {}) {
  Samples samples(cipher, 1);
  while (samples.messages.size() < count) samples.add(bytes);
  return cycles_of(checked_burst("tuned", samples, Direction::encrypt, values));
}

TEST(BurstsSlow, SectorsAndPagesCostLittleMoreThanEcb) {
  EXPECT_LE(cycles_of_burst({Mode::xts, 256}, two_mib / 512, 512),
            1.15 * cycles_of_stream("aes-256-ecb", two_mib));
  EXPECT_LE(cycles_of_burst({Mode::cbc, 256}, 256, 4016),
            1.5 * cycles_of_stream("aes-256-ecb", 256 * 4016));
}

TEST(BurstsSlow, GcmAgainstCtr) {
  const double ctr = cycles_of_stream("aes-256-ctr", two_mib);
  EXPECT_LE(cycles_of_burst({Mode::gcm, 256}, 1, two_mib, {{"isa", "zbkc"}}), 1.35 * ctr);
  EXPECT_LE(cycles_of_burst({Mode::gcm, 256}, 1, two_mib, {{"ghash", "table"}}), 2.2 * ctr);
}

TEST(BurstsSlow, PacketsUnderManyKeysAgainstOneLongMessage) {
  const Values zbkc = {{"isa", "zbkc"}};
  Samples samples(gcm_128, 1024);
  size_t bytes = 0;
  for (size_t i = 0; i < 4096; ++i) {
    bytes += samples.add(i % 12 < 7 ? 44 : i % 12 < 11 ? 580 : 1504, 8).text.size();
  }
  EXPECT_LE(cycles_of(checked_burst("tuned", samples, Direction::encrypt, zbkc)) / bytes,
            2 * cycles_of_burst(gcm_128, 1, two_mib, zbkc) / two_mib);
}

}  // namespace
}  // namespace aesbench::vortex
