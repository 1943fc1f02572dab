// Bursts of random messages, checked against OpenSSL.
#pragma once

#include "aesbench/burst.hpp"
#include "qpu/tests/support.hpp"

namespace aesbench::qpu::test {

struct Shape {
  std::size_t bytes;
  std::uint32_t key = 0;
  std::size_t additional_bytes = 8;
  std::size_t nonce_bytes = 12;
};

struct Sample {
  Data iv, additional_data, plaintext, ciphertext, tag;
};

inline Sample sample_of(Cipher cipher, const Data& key, const Shape& shape, unsigned seed) {
  const bool gcm = cipher.mode == Mode::gcm;
  Sample sample{random_data(gcm ? shape.nonce_bytes : 16, seed),
                random_data(gcm ? shape.additional_bytes : 0, seed + 1),
                random_data(shape.bytes, seed + 2), Data(shape.bytes + 1), Data(gcm ? 16 : 0)};
  EVP_CIPHER_CTX* reference = EVP_CIPHER_CTX_new();
  EVP_EncryptInit(reference, EVP_get_cipherbyname(to_string(cipher).c_str()), nullptr, nullptr);
  const auto length = [](const Data& data) { return static_cast<int>(data.size()); };
  if (gcm) EVP_CIPHER_CTX_ctrl(reference, EVP_CTRL_AEAD_SET_IVLEN, length(sample.iv), nullptr);
  EVP_EncryptInit(reference, nullptr, key.data(), sample.iv.data());
  EVP_CIPHER_CTX_set_padding(reference, 0);
  int written = 0;
  if (!sample.additional_data.empty()) {
    EVP_EncryptUpdate(reference, nullptr, &written, sample.additional_data.data(),
                      length(sample.additional_data));
  }
  if (shape.bytes > 0) {
    EVP_EncryptUpdate(reference, sample.ciphertext.data(), &written, sample.plaintext.data(),
                      length(sample.plaintext));
  }
  EVP_EncryptFinal(reference, &sample.ciphertext.back(), &written);
  if (gcm) EVP_CIPHER_CTX_ctrl(reference, EVP_CTRL_AEAD_GET_TAG, 16, sample.tag.data());
  EVP_CIPHER_CTX_free(reference);
  sample.ciphertext.pop_back();
  return sample;
}

// In place. The seed picks the keys and every byte.
inline Cost checked_burst(const Backend& backend, const Request& request,
                          const std::vector<Shape>& shapes, unsigned seed = 1) {
  std::vector<Data> keys;
  std::vector<Sample> samples;
  for (const Shape& shape : shapes) {
    while (keys.size() <= shape.key) {
      keys.push_back(random_data(request.cipher.key_bytes(), 1000 * seed + keys.size()));
    }
    samples.push_back(sample_of(request.cipher, keys[shape.key], shape, seed + 3 * samples.size()));
  }
  const bool encrypts = request.direction == Direction::encrypt;
  std::vector<Sample> work = samples;
  std::vector<KeyedMessage> messages;
  for (Sample& own : work) {
    Data& text = encrypts ? own.plaintext : own.ciphertext;
    if (encrypts) std::ranges::fill(own.tag, 0);
    messages.push_back(
        {{own.iv, own.additional_data, text.data(), text.data(), text.size(), own.tag},
         shapes[messages.size()].key});
  }
  Data authentic(messages.size(), 1);
  const std::vector<Bytes> key_list(keys.begin(), keys.end());
  Cost cost = common::cost_of(*backend.open_bursts(request, key_list), {messages, authentic});
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < work.size(); ++i) {
    const bool right = work[i].plaintext == work[i].ciphertext && work[i].tag == samples[i].tag;
    wrong += right && authentic[i] == 1 ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0U) << to_string(request.cipher) << ' ' << to_string(request.direction)
                       << ", seed " << seed;
  return cost;
}

}  // namespace aesbench::qpu::test
