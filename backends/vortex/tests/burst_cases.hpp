// Runs bursts through the backend, in place, and checks each message against OpenSSL.
#pragma once

#include "aesbench/burst.hpp"
#include "vortex/tests/cases.hpp"

namespace aesbench::vortex {

struct Sample {
  uint32_t key = 0;
  std::vector<uint8_t> iv, additional, text;
};

struct Samples {
  Cipher cipher;
  std::mt19937 random;
  std::vector<std::vector<uint8_t>> keys;
  std::vector<Sample> messages;

  Samples(Cipher cipher, size_t key_count, unsigned seed = 1) : cipher(cipher), random(seed) {
    while (keys.size() < key_count) keys.push_back(bytes(cipher.key_bytes()));
  }

  std::vector<uint8_t> bytes(size_t count) {
    std::vector<uint8_t> result(count);
    for (auto& byte : result) byte = static_cast<uint8_t>(random());
    return result;
  }

  Sample& add(size_t length, size_t additional = 0) {
    if (cipher.mode == Mode::xts) length = std::max(length, block_bytes);
    if (cipher.mode != Mode::gcm) length = std::max<size_t>(length, 1);
    if (cipher.whole_blocks()) length = (length + 15) / 16 * 16;
    const auto key = static_cast<uint32_t>(messages.size() % keys.size());
    return messages.emplace_back(Sample{key, bytes(cipher.iv_bytes()),
                                        bytes(cipher.mode == Mode::gcm ? additional : 0),
                                        bytes(length)});
  }
};

struct Sealed {
  std::vector<uint8_t> text;
  Block tag = {};

  bool operator==(const Sealed&) const = default;
};

inline Sealed openssl_encryption(Cipher cipher, Bytes key, const Sample& sample) {
  Sealed sealed{sample.text};
  const bool gcm = cipher.mode == Mode::gcm;
  int length = 0;
  EVP_CIPHER_CTX* context = EVP_CIPHER_CTX_new();
  EVP_EncryptInit(context, EVP_get_cipherbyname(to_string(cipher).c_str()), nullptr, nullptr);
  if (gcm) EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_IVLEN, sample.iv.size(), nullptr);
  EXPECT_EQ(EVP_EncryptInit(context, nullptr, key.data(), sample.iv.data()), 1);
  if (!sample.additional.empty()) {
    EVP_EncryptUpdate(context, nullptr, &length, sample.additional.data(),
                      sample.additional.size());
  }
  if (!sample.text.empty()) {
    EVP_EncryptUpdate(context, sealed.text.data(), &length, sample.text.data(), sample.text.size());
  }
  if (gcm) {
    EVP_EncryptFinal(context, sealed.tag.data(), &length);
    EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, block_bytes, sealed.tag.data());
  }
  EVP_CIPHER_CTX_free(context);
  return sealed;
}

// A burst of the samples, with what it should give.
class SampleBurst {
 public:
  SampleBurst(const Samples& samples, Direction direction)
      : work_(samples.messages.size()),
        authentic_(work_.size(), samples.cipher.checks_tags(direction) ? 0 : 1),
        expected_verdicts_(work_.size(), 1) {
    for (size_t i = 0; i < work_.size(); ++i) {
      const Sample& sample = samples.messages[i];
      const Sealed sealed = openssl_encryption(samples.cipher, samples.keys[sample.key], sample);
      work_[i] = direction == Direction::encrypt ? Sealed{sample.text} : sealed;
      expected_.push_back(direction == Direction::encrypt ? sealed
                                                          : Sealed{sample.text, sealed.tag});
      uint8_t* text = work_[i].text.data();
      messages_.push_back(
          {{sample.iv, sample.additional, text, text, sample.text.size(), work_[i].tag},
           sample.key});
    }
    input_ = work_;
  }

  Burst burst() { return {messages_, authentic_, &cost}; }
  bool is_untouched() const { return work_ == input_; }
  bool is_right() const { return work_ == expected_ && authentic_ == expected_verdicts_; }

  // For decryption: that message must be refused, and its output zeroed.
  void forge_tag(size_t index) {
    work_[index].tag[5] ^= 1;
    input_ = work_;
    expected_[index] = {std::vector<uint8_t>(work_[index].text.size()), work_[index].tag};
    authentic_[index] = 1;
    expected_verdicts_[index] = 0;
  }

  Cost cost;

 private:
  std::vector<Sealed> work_, input_, expected_;
  std::vector<KeyedMessage> messages_;
  std::vector<uint8_t> authentic_, expected_verdicts_;
};

inline std::unique_ptr<BurstContext> open_for(const std::string& kernel, const Samples& samples,
                                              Direction direction, const Values& values,
                                              size_t depth = 1) {
  Request request = request_for(kernel, to_string(samples.cipher), direction, values);
  request.demand.depth = depth;
  return backend().open_bursts(request,
                               std::vector<Bytes>(samples.keys.begin(), samples.keys.end()));
}

inline Cost checked_burst(const std::string& kernel, const Samples& samples, Direction direction,
                          const Values& values = {}) {
  SampleBurst work(samples, direction);
  open_for(kernel, samples, direction, values)->run(work.burst());
  EXPECT_TRUE(work.is_right()) << kernel << ' ' << to_string(samples.cipher) << ' '
                               << to_string(direction) << ' ' << testing::PrintToString(values);
  return work.cost;
}

}  // namespace aesbench::vortex
