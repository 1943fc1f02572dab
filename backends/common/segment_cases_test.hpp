// For the tests of a backend that uses SegmentedBursts: what `verify` is too short to reach.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "common/ghash.hpp"
#include "pass/feed.hpp"

namespace aesbench::test {

using OpenBursts =
    std::function<std::unique_ptr<BurstContext>(Cipher, Direction, std::span<const Bytes>)>;

// One burst under three keys.
inline PassShape burst_of(Cipher cipher, Direction direction,
                          const std::vector<std::size_t>& lengths) {
  PassShape shape{.cipher = cipher, .direction = direction, .keys = 3, .burst = lengths.size()};
  for (const std::size_t bytes : lengths) {
    const auto key = static_cast<std::uint32_t>(shape.messages.size() % shape.keys);
    shape.messages.push_back({run_bytes(cipher, bytes), key});
  }
  return shape;
}

// With and without asking for the cost, against OpenSSL. Throws WrongOutput.
inline void check_burst(const OpenBursts& open, const PassShape& shape) {
  const SeededKeys keys(shape.cipher, shape.seed, shape.keys);
  Feed feed(open(shape.cipher, shape.direction, keys.all()));
  Pass pass(shape, openssl_reference, feed.allocator());
  feed.prepare(pass);
  feed.run(pass, 1);
  pass.check();
  feed.run_and_check(pass, [](const Cost&) {});
  pass.check_input();
}

// Messages of several segments, with tails on each side of a cut, among short ones.
inline void expect_long_messages_right(const OpenBursts& open) {
  for (const Mode mode : {Mode::ecb, Mode::cbc, Mode::ctr, Mode::xts, Mode::gcm}) {
    for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
      PassShape shape =
          burst_of({mode, 128}, direction, {17, 8191, 8192, 8193, 8207, 8208, 8209, 44, 140'001});
      shape.in_place = direction == Direction::decrypt;
      EXPECT_NO_THROW(check_burst(open, shape)) << to_string(mode) << " " << to_string(direction);
    }
  }
}

inline void expect_long_headers_right(const OpenBursts& open) {
  for (const std::size_t header_bytes : {4096, 4097, 20'003}) {
    PassShape shape = burst_of({Mode::gcm, 128}, Direction::decrypt, {0, 5, 9000, 16});
    shape.aad_bytes = header_bytes;
    shape.nonce_bytes = header_bytes % 2 == 0 ? 12 : 128;
    shape.forged = 2;
    EXPECT_NO_THROW(check_burst(open, shape)) << header_bytes;
  }
}

// The IV of 16 bytes that hashes to `j0`: (iv * H + lengths) * H, undone.
inline Block iv_that_gives(const Block& j0, Bytes key) {
  using namespace common;
  Block h{};
  openssl_reference({Mode::ecb, 128}, key, {{}, {}, h.data(), h.data(), h.size(), {}});
  // H^(2^128 - 2) is its inverse.
  HashElement square = hash_key(h);
  HashElement inverse = hash_one;
  for (int bit = 1; bit < 128; ++bit) {
    square = hash_product(square, square);
    inverse = hash_product(inverse, square);
  }
  HashElement before_lengths = hash_product(hash_element(j0), inverse);
  before_lengths ^= hash_element(hash_lengths(0, block_bytes));
  return hash_block(hash_product(before_lengths, inverse));
}

// GCM's counter wraps at 32 bits, which only a hashed IV can bring about.
inline void expect_gcm_counter_to_wrap(const OpenBursts& open) {
  PassShape shape = burst_of({Mode::gcm, 128}, Direction::encrypt, {20'000});
  const SeededKeys keys(shape.cipher, shape.seed, shape.keys);
  const Block j0 = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 0xff, 0xff, 0xfe, 0x83};
  shape.nonce_bytes = block_bytes;
  shape.iv = iv_that_gives(j0, keys[0]);

  // The tag of an empty message is J0's encryption, so OpenSSL confirms the IV.
  Block tag;
  Block encrypted;
  openssl_reference(shape.cipher, keys[0], {*shape.iv, {}, tag.data(), tag.data(), 0, tag});
  openssl_reference({Mode::ecb, 128}, keys[0], {{}, {}, j0.data(), encrypted.data(), 16, {}});
  ASSERT_EQ(tag, encrypted);
  EXPECT_NO_THROW(check_burst(open, shape));
}

}  // namespace aesbench::test
