#include <gtest/gtest.h>

#include <random>

#include "aesbench/cryptor.hpp"
#include "api/selection.hpp"
#include "api/sizes.hpp"
#include "pass/fake_backend.hpp"
#include "pass/pass.hpp"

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

TEST(Settings, TakeRanges) {
  struct Knobs : Backend {
    Knobs()
        : Backend({"b",
                   "",
                   {{"k", ""}},
                   {Setting::integer("n", 1, 0, 4096, ""), Setting::number("x", 1, 0, 500, ""),
                    Setting::text("file", "", "")}}) {}
    Device probe(const std::string&, const Settings&) const override { return {}; }
    std::unique_ptr<Context> open(const Request&, Bytes) const override { return nullptr; }
  };
  Backends backends;
  backends.push_back(std::make_unique<Knobs>());
  using Words = std::vector<std::string>;
  const auto values = [&](const char* text) {
    return parse_assignments(backends, {text}).at("b").begin()->second;
  };
  EXPECT_EQ(values("b.n=0..3:+1"), (Words{"0", "1", "2", "3"}));
  EXPECT_EQ(values("b.n=1K..4K,7,2048"), (Words{"1024", "2048", "4096", "7"}));
  EXPECT_EQ(values("b.x=0.1..0.4:+0.1"), (Words{"0.1", "0.2", "0.3", "0.4"}));
  EXPECT_EQ(values("b.x=62.5..250"), (Words{"62.5", "125", "250"}));
  EXPECT_EQ(values("b.file=../a..b"), Words{"../a..b"});
  EXPECT_EQ(values("b.file=a(b(c),d),e"), (Words{"a(b(c),d)", "e"}));
  EXPECT_EQ(values("b.file=a(b,c"), (Words{"a(b", "c"}));
  for (const char* bad : {"b.n=0..8", "b.n=1..8K", "b.n=4..2", "b.n=1..4:+0", "b.n=1..4:+0.5",
                          "b.x=1..2:+1e-9", "b.x=1..2:xnan", "b.x=1..2:+1e-300"}) {
    EXPECT_THROW(values(bad), InputError) << bad;
  }
}

TEST(Cryptor, CutsCtrAnywhere) {
  FakeClock clock;
  const Backends backends = fake_backends(clock);
  std::mt19937 random(1);
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Pass pass({.cipher = {Mode::ctr, 128}, .messages = {{500}}, .seed = seed, .in_place = true},
              openssl_reference);
    pass.prepare();
    const Message& message = pass.messages()[0].message;
    Cryptor cryptor(find_target(backends, "cpu"), {Mode::ctr, 128}, Direction::encrypt,
                    pass.keys()[0]);
    cryptor.start(message.iv);
    for (std::span rest(message.out, message.bytes); !rest.empty();) {
      const auto piece = rest.first(std::min<std::size_t>(rest.size(), random() % 50));
      cryptor.update(piece, piece);
      rest = rest.subspan(piece.size());
    }
    EXPECT_NO_THROW(pass.check());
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

TEST(Cryptor, GivesNoWrongOutputOfAUsersCode) {
  FakeClock clock;
  const Backends backends = fake_backends(clock);
  const Target right = find_target(backends, "model", {"model.program=mine"});
  const Target wrong = find_target(backends, "model", {"model.program=mine", "model.fault=wrong"});
  const SeededKeys keys({}, 1);
  using Text = std::array<std::uint8_t, 32>;
  const auto as_a_stream = [&](const Target& target, Text& text) {
    Cryptor cryptor(target, {}, Direction::encrypt, keys[0]);
    cryptor.start();
    cryptor.update(text, text);
  };
  const auto as_a_burst = [&](const Target& target, Text& text) {
    const KeyedMessage message{{{}, {}, text.data(), text.data(), text.size(), {}}};
    BurstCryptor(target, {}, Direction::encrypt, keys.all()).process({&message, 1});
  };
  using Way = std::function<void(const Target&, Text&)>;
  for (const Way& encrypt : {Way(as_a_stream), Way(as_a_burst)}) {
    Text text{1};
    encrypt(right, text);
    EXPECT_NE(text, Text{1});
    EXPECT_THROW(encrypt(wrong, text), DeviceError);
    EXPECT_EQ(text, Text{});
  }
}

TEST(Cryptor, NeverRunsOtherCodeThanItsTargetNames) {
  FakeClock clock;
  const Backends backends = fake_backends(clock);
  for (const char* at_first : {"model.program=", "model.program=other"}) {
    Target target = find_target(backends, "model", {at_first});
    target.settings.set("program", "mine");
    EXPECT_THROW(Cryptor(target, {}, Direction::encrypt, Block{}), InputError);
  }
}

TEST(BurstCryptor, ChecksEveryMessageBeforeAnyWorkAndTellsTheCost) {
  FakeClock clock;
  const Backends backends = fake_backends(clock);
  const Target target = find_target(backends, "model");
  const SeededKeys keys({}, 1, 2);
  EXPECT_THROW(BurstCryptor(target, {}, Direction::encrypt, {}), InputError);
  BurstCryptor cryptor(target, {}, Direction::encrypt, keys.all());
  std::array<std::uint8_t, 64> data{};
  const auto message = [&](std::size_t from, std::size_t to, std::size_t bytes, std::uint32_t key) {
    return KeyedMessage{{{}, {}, &data[from], &data[to], bytes, {}}, key};
  };
  for (const KeyedMessage& bad : {message(16, 16, 16, 2), message(16, 16, 15, 0),
                                  message(16, 16, 0, 0), message(16, 32, 32, 0)}) {
    EXPECT_THROW(cryptor.process(std::array{message(0, 0, 16, 0), bad}), InputError);
  }
  EXPECT_EQ(data, decltype(data){});
  EXPECT_TRUE(cryptor.process({}).empty());

  Cost cost;
  cryptor.profile(std::array{message(0, 0, 16, 0), message(16, 16, 48, 1)}, cost);
  EXPECT_EQ(cost.cycles, 2 * 100 + 3 * 64);
  EXPECT_NEAR(cost.seconds.value_or(0), 2.064e-3, 1e-12);
  EXPECT_EQ(cost.cpu_seconds, std::nullopt);
  EXPECT_EQ(cost.counters.at(0).value, 2 * 7 + 2 * 64);
  EXPECT_EQ(cost.counters.at(1).value, 1.5);
}

}  // namespace
}  // namespace aesbench
