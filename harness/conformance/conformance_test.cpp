#include <gtest/gtest.h>

#include "conformance/conformance.hpp"
#include "pass/fake_backend.hpp"
#include "pass/pass.hpp"
#include "reference/chacha20_poly1305.hpp"

namespace aesbench {
namespace {

TEST(References, GiveTheStandardsAnswers) {
  for (const Vector& vector : standard_vectors()) {
    for (const Reference reference : {openssl_reference, portable_reference}) {
      Vector::Data out(vector.plaintext.size()), tag(vector.tag.size());
      reference(vector.cipher, vector.key,
                {vector.iv, vector.additional_data, vector.plaintext.data(), out.data(), out.size(),
                 tag});
      EXPECT_EQ(out, vector.ciphertext) << to_string(vector.cipher);
      EXPECT_EQ(tag, vector.tag);
    }
  }
}

// The lengths lie around the blocks of AES, ChaCha20 and SHA-256, and around CCM's longer header.
TEST(References, AgreeOnEveryCipherWithATag) {
  for (const Cipher cipher : all_ciphers()) {
    if (!cipher.authenticates()) continue;
    for (const std::size_t aad_bytes : {0, 1, 7, 8, 39, 40, 48, 0xfeff, 0xff00}) {
      PassShape shape{.cipher = cipher, .seed = aad_bytes, .aad_bytes = aad_bytes};
      for (std::size_t bytes = 0; bytes < (aad_bytes < 100 ? 300 : 1); bytes += 1 + bytes / 4) {
        shape.messages.push_back({run_bytes(cipher, bytes)});
      }
      Pass pass(shape, portable_reference);
      pass.prepare();
      for (const auto& [message, key] : pass.messages()) {
        openssl_reference(cipher, pass.keys()[key], message);
      }
      EXPECT_NO_THROW(pass.check()) << to_string(cipher) << ", " << aad_bytes;
    }
  }
}

// Random messages almost never bring the sum near its modulus. With a factor of 1, this sum is
// 3 * 2^128 + `total`, and 2^130 - 5 is reached where `total` is 2^128 - 5.
TEST(References, ReducePoly1305AtItsModulus) {
  for (const int past_modulus : {-1, 0, 4}) {
    const std::array<std::uint8_t, 32> key = {1};
    std::array<std::uint8_t, 3 * block_bytes> blocks{};
    std::fill_n(blocks.begin(), block_bytes, 0xff);
    blocks[0] = 0xfb + past_modulus;
    portable::Poly1305 mac(key);
    mac.add(blocks);
    Block expected{static_cast<std::uint8_t>(past_modulus)};
    if (past_modulus < 0) std::copy_n(blocks.begin(), block_bytes, expected.begin());
    EXPECT_EQ(mac.finish(), expected) << past_modulus;
  }
}

TEST(Pass, LaysOutAnEspPacketAsOnTheWire) {
  for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
    const Pass pass({.cipher = {Mode::cbc_hmac_sha256, 128},
                     .direction = direction,
                     .messages = {{48}, {1504}},
                     .aad_bytes = 8},
                    portable_reference);
    for (const auto& [message, key] : pass.messages()) {
      const std::uint8_t* ciphertext = direction == Direction::encrypt ? message.out : message.in;
      EXPECT_EQ(message.iv.data(), ciphertext - 16);
      EXPECT_EQ(message.additional_data.data(), ciphertext - 24);
    }
  }
}

TEST(Conformance, FindsEachKindOfFault) {
  FakeClock clock;
  const Backends backends = fake_backends(clock);
  for (const std::string fault :
       {"none", "wrong", "missing", "overrun", "forgets", "short-counter"}) {
    Tally tally;
    check_edge_cases(find_target(backends, "card", {"card.fault=" + fault}), {Mode::ctr, 128},
                     Direction::encrypt, 1, tally);
    EXPECT_EQ(tally.failures.empty(), fault == "none") << fault;
  }
}

}  // namespace
}  // namespace aesbench
