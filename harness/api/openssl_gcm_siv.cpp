// RFC 8452. As the witness it sees real keys, so no branch or address depends on one.
#include <openssl/crypto.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "api/openssl_context.hpp"

namespace aesbench {
namespace {

// A polynomial over GF(2), lowest term first.
using Polynomial = std::array<std::uint64_t, 2>;

// Their product times x^-128, modulo x^128 + x^127 + x^126 + x^121 + 1.
Polynomial polyval_dot(const Polynomial& one, const Polynomial& other) {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  for (int bit = 0; bit < 128; ++bit) {
    const std::uint64_t is_term = -(one[bit / 64] >> bit % 64 & 1);
    low ^= other[0] & is_term;
    high ^= other[1] & is_term;
    // Adding the modulus to an odd sum lets it be divided by x.
    const std::uint64_t is_odd = -(low & 1);
    low = low >> 1 | high << 63;
    high = high >> 1 ^ (is_odd & 0xe1ULL << 56);
  }
  return {low, high};
}

// Those that one nonce gives.
struct MessageKeys {
  ~MessageKeys() { OPENSSL_cleanse(hash.data(), sizeof hash); }

  Polynomial hash{};
  std::unique_ptr<Context> aes;
};

class GcmSivContext final : public WholeMessages {
 public:
  GcmSivContext(Cipher cipher, Direction direction, Bytes key)
      : ecb_{Mode::ecb, cipher.key_bits},
        encrypting_(direction == Direction::encrypt),
        aes_(openssl_context(ecb_, Direction::encrypt, key)) {}

  bool process_whole(const Message& message) override {
    MessageKeys keys;
    derive(message.iv, keys);
    if (encrypting_) std::ranges::copy(tag_of(keys, message, message.in), message.tag.begin());
    add_keystream(keys, message);
    return encrypting_ || CRYPTO_memcmp(tag_of(keys, message, message.out).data(),
                                        message.tag.data(), block_bytes) == 0;
  }

 private:
  void derive(Bytes nonce, MessageKeys& keys) const {
    std::array<std::uint8_t, 3 * block_bytes> halves{};
    for (std::size_t i = 0; i < 2 + ecb_.key_bytes() / 8; ++i) {
      Block block{static_cast<std::uint8_t>(i)};
      std::ranges::copy(nonce, block.begin() + 4);
      aes_->process(block.data(), block.data(), block_bytes);
      std::copy_n(block.begin(), 8, halves.begin() + 8 * i);
      OPENSSL_cleanse(block.data(), block.size());
    }
    std::memcpy(keys.hash.data(), halves.data(), block_bytes);
    keys.aes = openssl_context(ecb_, Direction::encrypt, {&halves[block_bytes], ecb_.key_bytes()});
    OPENSSL_cleanse(halves.data(), halves.size());
  }

  static Block tag_of(const MessageKeys& keys, const Message& message, const std::uint8_t* text) {
    const auto lengths = std::bit_cast<Block>(
        Polynomial{8ULL * message.additional_data.size(), 8ULL * message.bytes});
    Polynomial sum{};
    for (const Bytes part : {message.additional_data, Bytes(text, message.bytes), Bytes(lengths)}) {
      for (std::size_t at = 0; at < part.size(); at += block_bytes) {
        Polynomial block{};
        std::memcpy(block.data(), &part[at], std::min(block_bytes, part.size() - at));
        sum = polyval_dot({sum[0] ^ block[0], sum[1] ^ block[1]}, keys.hash);
      }
    }
    auto tag = std::bit_cast<Block>(sum);
    for (std::size_t i = 0; i < message.iv.size(); ++i) tag[i] ^= message.iv[i];
    tag.back() &= 0x7f;
    keys.aes->process(tag.data(), tag.data(), block_bytes);
    return tag;
  }

  static void add_keystream(const MessageKeys& keys, const Message& message) {
    std::array<std::uint32_t, 4> counter{};
    std::memcpy(counter.data(), message.tag.data(), block_bytes);
    counter[3] |= 1U << 31;
    for (std::size_t at = 0; at < message.bytes; at += block_bytes, ++counter[0]) {
      auto keystream = std::bit_cast<Block>(counter);
      keys.aes->process(keystream.data(), keystream.data(), block_bytes);
      for (std::size_t i = 0; i < std::min(block_bytes, message.bytes - at); ++i) {
        message.out[at + i] = message.in[at + i] ^ keystream[i];
      }
    }
  }

  Cipher ecb_;
  bool encrypting_;
  std::unique_ptr<Context> aes_;
};

}  // namespace

std::unique_ptr<Context> openssl_gcm_siv(Cipher cipher, Direction direction, Bytes key) {
  return std::make_unique<GcmSivContext>(cipher, direction, key);
}

}  // namespace aesbench
