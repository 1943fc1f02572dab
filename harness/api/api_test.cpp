#include <gtest/gtest.h>

#include <random>

#include "aesbench/cryptor.hpp"
#include "api/sizes.hpp"
#include "check/fake_backend.hpp"
#include "check/workload.hpp"

namespace aesbench {
namespace {

using Sizes = std::vector<std::uint64_t>;

TEST(Sizes, ReadAsPeopleWriteThem) {
  for (const char* text : {"4096", "2^12", "2**12", "4K", "4k", "4KiB", " 4 kib ", "4096B"}) {
    EXPECT_EQ(parse_size(text), 4096U) << text;
  }
  EXPECT_EQ(parse_size("4kB"), 4000U);
  EXPECT_EQ(parse_size("1.5M"), 3U << 19);
  EXPECT_EQ(parse_size_range("16..100"), (Sizes{16, 32, 64, 100}));
  EXPECT_EQ(parse_size_range("16..256:X4"), (Sizes{16, 64, 256}));
  EXPECT_EQ(parse_size_range("512..1.5K:+512"), (Sizes{512, 1024, 1536}));
  EXPECT_EQ(parse_size_range("2^62..18446744073709551615:x8"), (Sizes{1ULL << 62, ~0ULL}));
}

TEST(Sizes, RefuseNonsense) {
  for (const char* text : {"", "0", "-1", "1.000", "1e3", "2^64", "16E", "4Q", "8..4", "4..",
                           "4..8:x1", "4..8:+0", "4..8:2", "1..2^40:+1"}) {
    EXPECT_THROW(parse_size_range(text), InputError) << text;
  }
}

TEST(Sizes, SurviveFormatting) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 1000; ++i) {
    const std::uint64_t size = random() << i % 64;
    EXPECT_EQ(parse_size(format_size(size)), size);
  }
}

TEST(Settings, HaveOneSpellingAndARange) {
  Settings settings({Setting::integer("cache", 1024, 1, 1 << 20, ""),
                     Setting::number("mhz", 2.5, 1, 9, ""),
                     Setting::choice("memory", {"pinned", "pageable"}, "")});
  EXPECT_EQ(settings.number("mhz"), 2.5);
  EXPECT_EQ(settings.set("CACHE", "16K").text("cache"), "16384");
  EXPECT_EQ(settings.set("memory", "Pageable").text("memory"), "pageable");
  EXPECT_THROW(settings.set("cache", "0"), InputError);
  EXPECT_THROW(settings.set("mhz", "nan"), InputError);
  EXPECT_THROW(settings.set("speed", "1"), InputError);
}

TEST(Cryptor, CutsCtrAnywhere) {
  FakeClock clock;
  const Backends backends = fake_backends(clock);
  std::mt19937 random(1);
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Workload work({{Mode::ctr, 128}, Direction::encrypt, 500, seed}, openssl_reference);
    Cryptor cryptor(find_target(backends, "cpu"), work.shape.cipher, Direction::encrypt, work.key);
    cryptor.start(work.iv);
    for (auto rest = work.input.view(); !rest.empty();) {
      const auto piece = rest.first(std::min<std::size_t>(rest.size(), random() % 50));
      cryptor.update(piece, piece);
      rest = rest.subspan(piece.size());
    }
    EXPECT_NO_THROW(work.input.check("output", work.expected.view()));
  }
}

TEST(Cryptor, ChecksItsArguments) {
  FakeClock clock;
  const Backends backends = fake_backends(clock);
  const Target target = find_target(backends, "cpu");
  const Block key{};
  std::array<std::uint8_t, 48> memory{};
  const std::span data(memory);
  EXPECT_THROW(Cryptor(target, {}, Direction::encrypt, data), InputError);
  EXPECT_THROW(Cryptor(target, {}, Direction::decrypt, key), Unsupported);
  EXPECT_THROW(Cryptor(find_target(backends, "gone"), {}, Direction::encrypt, key), Unavailable);
  Cryptor cryptor(target, {}, Direction::encrypt, key);
  EXPECT_THROW(cryptor.update(data, data), InputError);
  EXPECT_THROW(cryptor.start(key), InputError);
  cryptor.start();
  EXPECT_THROW(cryptor.update(data.first(17), data), InputError);
  EXPECT_THROW(cryptor.update(data.first(32), data.last(32)), InputError);
}

TEST(Cryptor, GivesNoPlaintextUnderAWrongTag) {
  const Backends backends = builtin_backends();
  Workload work({{Mode::gcm, 256}, Direction::decrypt, 100}, portable_reference);
  int tried = 0;
  for (const auto& backend : backends) {
    const auto& kernels = backend->info().kernels;
    if (kernels.empty() || !kernels[0].supports(work.shape.cipher, Direction::decrypt)) continue;
    Cryptor cryptor(find_target(backends, backend->info().name), work.shape.cipher,
                    Direction::decrypt, work.key);
    std::vector<std::uint8_t> out(100);
    Block tag = work.tag;
    const Message message{work.iv, {}, work.input.data(), out.data(), out.size(), tag};
    cryptor.process_whole(message);
    EXPECT_NO_THROW(work.expected.check("output", out));
    tag[15] ^= 1;
    EXPECT_THROW(cryptor.process_whole(message), AuthenticationError);
    EXPECT_EQ(out, std::vector<std::uint8_t>(100));
    ++tried;
  }
  if (tried == 0) GTEST_SKIP() << "no backend of this build has GCM";
}

}  // namespace
}  // namespace aesbench
