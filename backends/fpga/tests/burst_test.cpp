// The driver of aes_burst: its cycles, its bill, and the corners of its commands.
#include <gtest/gtest.h>
#include <openssl/evp.h>

#include <bit>
#include <map>
#include <random>

#include "aesbench/burst.hpp"
#include "aesbench/sweep.hpp"
#include "common/lone_context_test.hpp"
#include "fpga/backend.hpp"

namespace aesbench::fpga::burst_test {
namespace {

using Data = std::vector<std::uint8_t>;
using Values = std::map<std::string, std::string>;

// Messages that lie end to end, each with 8 bytes of additional data if the cipher is GCM.
struct Work {
  std::string cipher;
  std::vector<std::size_t> lengths;
  std::size_t keys = 1;
  Direction direction = Direction::encrypt;
  Values settings = {};
  std::uint64_t first_unit = 0;  // with `unit_step`, the low half of each IV
  std::uint64_t unit_step = 1;
  std::uint64_t high_half = 0;
};

class Trial {
 public:
  explicit Trial(const Work& work) : work_(work), cipher_(parse_cipher(work.cipher)) {
    std::size_t total = 0;
    for (const std::size_t bytes : work.lengths) total += bytes;
    plain_ = random_data(total);
    sealed_.resize(total);
    out_.resize(total);
    for (std::size_t i = 0; i < work.keys; ++i) keys_.push_back(random_data(cipher_.key_bytes()));
    ivs_.resize(work.lengths.size());
    right_tags_.resize(work.lengths.size());
    for (std::size_t i = 0, at = 0; i < work.lengths.size(); at += work.lengths[i++]) {
      ivs_[i] =
          std::bit_cast<Block>(std::array{work.first_unit + i * work.unit_step, work.high_half});
      seal_with_openssl(i, at);
    }
    tags_ = encrypts() ? std::vector<Block>(work.lengths.size()) : right_tags_;
  }

  Cost run() {
    const auto backend = make_backend();
    Request request{"pipelined", cipher_, work_.direction, Settings(backend->info().settings)};
    for (const auto& [name, value] : work_.settings) request.settings.set(name, value);
    const auto context =
        backend->open_bursts(request, std::vector<Bytes>(keys_.begin(), keys_.end()));
    const std::vector<KeyedMessage> messages = make_messages();
    Data authentic(messages.size());
    Cost cost = common::cost_of(*context, {messages, authentic});
    EXPECT_TRUE(out_ == (encrypts() ? sealed_ : plain_));
    EXPECT_TRUE(tags_ == right_tags_);
    EXPECT_EQ(authentic, Data(messages.size(), 1));
    EXPECT_EQ(common::cost_of(*context, {messages, authentic}).seconds, cost.seconds);
    return cost;
  }

 private:
  bool encrypts() const { return work_.direction == Direction::encrypt; }
  bool is_gcm() const { return cipher_.mode == Mode::gcm; }

  Data random_data(std::size_t bytes) {
    Data data(bytes);
    for (auto& byte : data) byte = static_cast<std::uint8_t>(random_());
    return data;
  }

  void seal_with_openssl(std::size_t i, std::size_t at) {
    EVP_CIPHER_CTX* context = EVP_CIPHER_CTX_new();
    int bytes = 0;
    EVP_EncryptInit(context, EVP_get_cipherbyname(work_.cipher.c_str()),
                    keys_[i % keys_.size()].data(), ivs_[i].data());
    if (is_gcm()) EVP_EncryptUpdate(context, nullptr, &bytes, extra_.data(), 8);
    EVP_EncryptUpdate(context, &sealed_[at], &bytes, &plain_[at],
                      static_cast<int>(work_.lengths[i]));
    if (is_gcm()) {
      EVP_EncryptFinal_ex(context, nullptr, &bytes);
      EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, 16, right_tags_[i].data());
    }
    EVP_CIPHER_CTX_free(context);
  }

  std::vector<KeyedMessage> make_messages() {
    std::vector<KeyedMessage> messages;
    const Data& in = encrypts() ? plain_ : sealed_;
    for (std::size_t i = 0, at = 0; i < ivs_.size(); at += work_.lengths[i++]) {
      Message message{
          Bytes(ivs_[i]).first(cipher_.iv_bytes()), {}, &in[at], &out_[at], work_.lengths[i], {}};
      if (is_gcm()) message.additional_data = extra_;
      if (is_gcm()) message.tag = tags_[i];
      messages.push_back({message, static_cast<std::uint32_t>(i % keys_.size())});
    }
    return messages;
  }

  Work work_;
  Cipher cipher_;
  std::mt19937 random_{1};
  Data extra_ = random_data(8);
  Data plain_, sealed_, out_;
  std::vector<Data> keys_;
  std::vector<Block> ivs_, tags_, right_tags_;
};

double counter(const Cost& cost, std::string_view name) {
  const auto found = std::ranges::find(cost.counters, name, &Counter::name);
  return found == cost.counters.end() ? -1 : found->value;
}

double cycles(const Cost& cost) { return static_cast<double>(cost.cycles.value_or(0)); }

std::vector<std::size_t> times(std::size_t count, std::size_t bytes) {
  return std::vector<std::size_t>(count, bytes);
}

std::vector<std::size_t> imix(std::size_t count) {
  std::vector<std::size_t> lengths;
  lengths.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    lengths.push_back(i % 12 < 7 ? 44 : i % 12 < 11 ? 580 : 1504);
  std::ranges::shuffle(lengths, std::mt19937(1));
  return lengths;
}

constexpr std::array both_ways = {Direction::encrypt, Direction::decrypt};
// From a beat taken to its result received.
constexpr double latency = 25;

TEST(Targets, APacketUnderANewKeyCostsThreeCyclesMoreThanItsBlocks) {
  for (const Direction direction : both_ways) {
    const Cost cost = Trial({"aes-128-gcm", imix(1024), 256, direction}).run();
    EXPECT_EQ(cycles(cost), counter(cost, "blocks") + 3 * 1024 + latency);
    EXPECT_EQ(counter(cost, "key_changes"), 0);
  }
}

TEST(Targets, ConsecutiveSectorsAreOneCommand) {
  for (const Direction direction : both_ways) {
    const Cost cost = Trial({"aes-256-xts", times(32, 512), 1, direction}).run();
    EXPECT_LE(cycles(cost), 1.05 * 1024);
    EXPECT_EQ(counter(cost, "descriptors"), 3);
  }
}

TEST(Targets, ThirtyTwoCbcStreamsFillThePipeline) {
  const Cost cost = Trial({"aes-256-cbc", times(32, 4016), 32}).run();
  EXPECT_LE(cycles(cost), 1.1 * 32 * 251);
}

// As docs/fpga-burst-ports.md gives them.
TEST(Cycles, OfTweaksTailsRowsAndLoads) {
  const auto one_more = [](const char* cipher, std::size_t bytes) {
    return cycles(Trial({cipher, times(5, bytes)}).run()) -
           cycles(Trial({cipher, times(4, bytes)}).run());
  };
  EXPECT_EQ(one_more("aes-128-xts", 16), 13);
  EXPECT_EQ(one_more("aes-256-xts", 16), 17);
  EXPECT_EQ(one_more("aes-128-xts", 32 * block_bytes + 1), 1 + 33 + 21);

  for (const auto& [lanes, row_cycles] : {std::pair(1, 22), {22, 22}, {23, 23}}) {
    EXPECT_EQ(cycles(Trial({"aes-128-cbc", times(lanes, 5 * block_bytes)}).run()) -
                  cycles(Trial({"aes-128-cbc", times(lanes, 4 * block_bytes)}).run()),
              row_cycles);
  }

  for (const auto& [cipher, load_cycles] :
       {std::pair("aes-128-ecb", 49), {"aes-192-ecb", 58}, {"aes-256-ecb", 66}}) {
    Work work{cipher, times(1, 16), 2};
    const double resident = cycles(Trial(work).run());
    work.settings = {{"slots", "1"}};
    EXPECT_EQ(cycles(Trial(work).run()) - resident, load_cycles);
  }
}

TEST(Slots, MoreKeysThanFitAreEachLoadedOnceInEveryBurst) {
  for (const char* cipher : {"aes-192-gcm", "aes-128-xts", "aes-256-cbc"}) {
    for (const Direction direction : both_ways) {
      Work work{cipher, times(50, 64), 11, direction};
      const Cost resident = Trial(work).run();
      work.settings = {{"slots", "4"}};
      const Cost reloaded = Trial(work).run();
      EXPECT_EQ(counter(reloaded, "key_changes"), 11);
      EXPECT_GT(cycles(reloaded), cycles(resident) + 11 * 44);
    }
  }
  EXPECT_EQ(counter(Trial({"aes-128-gcm", imix(300), 257}).run(), "key_changes"), 257);
}

TEST(Sectors, AreNumberedRightOrSentOneByOne) {
  struct Case {
    std::size_t bytes;
    std::uint64_t first, step, high;
    double commands;
  };
  for (const Case& each :
       {Case{32, 0, 1, 0, 1}, Case{4096, 8, 8, 0, 1}, Case{65536, 0, 128, 0, 1},
        Case{64, 0xfffffffe, 1, 7, 1}, Case{64, UINT64_MAX - 1, 1, 0, 1}, Case{16, 0, 1, 0, 3},
        Case{48, 0, 1, 0, 3}, Case{64, 0, 3, 0, 3}, Case{64, 0, 256, 0, 3}, Case{64, 5, 0, 0, 3},
        Case{131072, 0, 1, 0, 3}}) {
    SCOPED_TRACE(testing::Message() << each.bytes << " B, step " << each.step);
    const Cost cost = Trial({"aes-128-xts",
                             times(3, each.bytes),
                             1,
                             Direction::decrypt,
                             {},
                             each.first,
                             each.step,
                             each.high})
                          .run();
    EXPECT_EQ(counter(cost, "descriptors"), 3 * each.commands);
  }
  // A number past 96 bits is a frame of its own.
  const Cost cost =
      Trial({"aes-256-xts", times(5, 64), 1, Direction::encrypt, {}, 0, 1, UINT64_MAX}).run();
  EXPECT_EQ(counter(cost, "descriptors"), 4);
}

TEST(CbcStreams, OfAnyLengthsOutlastTheStagingBuffer) {
  std::vector<std::size_t> lengths = times(3, 60'000);
  for (std::size_t i = 1; i < 70; ++i) lengths.push_back(16 * (i * i % 41 + 1));
  lengths.push_back(61'008);
  Trial({"aes-128-cbc", lengths, 9}).run();
}

TEST(Rings, ThatFillAreRunAndPaidFor) {
  const Cost cost = Trial({"aes-128-ctr", times(6000, 5)}).run();
  EXPECT_DOUBLE_EQ(cost.launch_seconds.value_or(0), 2 * 220 / 100e6);
}

TEST(Bill, ChargesTheHostAndTheSlowerOfDataAndDescriptors) {
  Work work{"aes-128-gcm", times(10, 160)};
  work.settings = {{"mhz", "1"},
                   {"dma_setup_cycles", "1000"},
                   {"dma_latency_cycles", "7"},
                   {"dma_first_descriptor_cycles", "30"},
                   {"dma_percent", "50"},
                   {"dma_descriptor_cycles", "1"},
                   {"host_descriptor_cycles", "2"}};
  // Each packet has a header, additional data and text going in, and text and a tag coming out.
  constexpr double descriptors = 50;
  constexpr double beats = 120;
  const Cost by_data = Trial(work).run();
  EXPECT_EQ(counter(by_data, "descriptors"), descriptors);
  EXPECT_DOUBLE_EQ(by_data.kernel_seconds.value_or(0) * 1e6, 1000 + 130 + latency);
  EXPECT_DOUBLE_EQ(by_data.cpu_seconds.value_or(0) * 1e6, 1000 + 2 * descriptors);
  // The first output follows the third beat.
  const double fixed = 1000 + 7 + 30 + 2 * descriptors + latency + 2;
  EXPECT_DOUBLE_EQ(by_data.seconds.value_or(0) * 1e6, fixed + 2 * beats);
  work.settings["dma_descriptor_cycles"] = "20";
  EXPECT_DOUBLE_EQ(Trial(work).run().seconds.value_or(0) * 1e6, fixed + 20 * descriptors);
}

TEST(Bill, DoesNotLetTheEngineCatchUpWhileKeysLoad) {
  Work work{"aes-128-gcm", times(64, 44), 64};
  work.settings = {{"mhz", "1"}, {"host_descriptor_cycles", "0"}};
  const Cost resident = Trial(work).run();
  work.settings["slots"] = "8";
  const Cost reloaded = Trial(work).run();
  // Descriptors bind these packets, so the loads come on top of the same time.
  EXPECT_NEAR((reloaded.seconds.value_or(0) - resident.seconds.value_or(0)) * 1e6,
              cycles(reloaded) - cycles(resident), 2);
}

TEST(Bill, ChargesTheHostForInterleavingBothWays) {
  Work work{"aes-128-cbc", times(4, 1000 * block_bytes)};
  const auto host_seconds = [&](const char* mbps) {
    work.settings = {{"host_copy_mbps", mbps}};
    return Trial(work).run().cpu_seconds.value_or(0);
  };
  EXPECT_NEAR(host_seconds("1") - host_seconds("2"), 2 * 64'000 * (1 / 1e6 - 1 / 2e6), 1e-9);
}

}  // namespace
}  // namespace aesbench::fpga::burst_test
