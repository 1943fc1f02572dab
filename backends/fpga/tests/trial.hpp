// Messages for the driver of the burst ports, with OpenSSL's answers.
#pragma once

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

  std::vector<Bytes> keys() const { return {keys_.begin(), keys_.end()}; }

  std::unique_ptr<BurstContext> open(Demand demand = {}) const {
    const auto backend = make_backend();
    Request request{"pipelined", cipher_, work_.direction, Settings(backend->info().settings),
                    demand};
    for (const auto& [name, value] : work_.settings) request.settings.set(name, value);
    return backend->open_bursts(request, keys());
  }

  // All the messages as one burst.
  Cost run() { return run_on(*open()); }

  Cost run_on(BurstContext& context) {
    const std::vector<KeyedMessage> messages = make_messages();
    Data authentic(messages.size(), is_gcm() ? 0 : 1);
    Cost cost = common::cost_of(context, {messages, authentic});
    EXPECT_TRUE(is_right());
    EXPECT_EQ(authentic, Data(messages.size(), 1));
    EXPECT_EQ(common::cost_of(context, {messages, authentic}).seconds, cost.seconds);
    return cost;
  }

  // Spoils the tag of one of make_messages(), whose output must then be zeros.
  void forge(const Message& message) {
    message.tag.back() ^= 1;
    std::fill_n(plain_.begin() + (message.out - out_.data()), message.bytes, 0);
  }

  bool has_right_text() const { return out_ == (encrypts() ? sealed_ : plain_); }
  bool is_right() const { return has_right_text() && tags_ == right_tags_; }
  bool is_untouched() const { return out_ == Data(out_.size()); }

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

  Work work_;
  Cipher cipher_;
  std::mt19937 random_{1};
  Data extra_ = random_data(8);
  Data plain_, sealed_, out_;
  std::vector<Data> keys_;
  std::vector<Block> ivs_, tags_, right_tags_;
};

inline double counter(const Cost& cost, std::string_view name) {
  const auto found = std::ranges::find(cost.counters, name, &Counter::name);
  return found == cost.counters.end() ? -1 : found->value;
}

inline double cycles(const Cost& cost) { return static_cast<double>(cost.cycles.value_or(0)); }

inline std::vector<std::size_t> times(std::size_t count, std::size_t bytes) {
  return std::vector<std::size_t>(count, bytes);
}

inline std::vector<std::size_t> imix(std::size_t count) {
  std::vector<std::size_t> lengths;
  lengths.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    lengths.push_back(i % 12 < 7 ? 44 : i % 12 < 11 ? 580 : 1504);
  std::ranges::shuffle(lengths, std::mt19937(1));
  return lengths;
}

inline constexpr std::array both_ways = {Direction::encrypt, Direction::decrypt};

}  // namespace aesbench::fpga::burst_test
