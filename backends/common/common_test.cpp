#include <gtest/gtest.h>

#include <numeric>
#include <utility>

#include "aesbench/chain.hpp"
#include "common/ghash.hpp"
#include "common/key_schedule.hpp"
#include "common/slot_ring.hpp"

namespace aesbench::common {
namespace {

template <typename Circuit>
unsigned through(Circuit circuit, unsigned byte) {
  unsigned bits[8];
  for (int i = 0; i < 8; ++i) bits[i] = (byte >> i) & 1;
  circuit(bits);
  unsigned result = 0;
  for (int i = 0; i < 8; ++i) result |= bits[i] << i;
  return result;
}

TEST(Tables, MatchFips197) {
  EXPECT_EQ(sbox[0x00], 0x63);
  EXPECT_EQ(sbox[0x53], 0xed);
  EXPECT_EQ(gf_multiply(0x57, 0x13), 0xfe);
  EXPECT_EQ(mix_column(0x305dbfd4), 0xe5816604);
  EXPECT_EQ(inverse_mix_column(0xe5816604), 0x305dbfd4U);
}

TEST(SboxCircuit, EqualsTheTablesOnEveryByte) {
  for (unsigned byte = 0; byte < 256; ++byte) {
    EXPECT_EQ(through(sbox_circuit<unsigned>, byte) ^ sbox_constant, sbox[byte]);
    EXPECT_EQ(through(inverse_sbox_circuit<unsigned>, byte ^ sbox_constant), inverse_sbox[byte]);
  }
}

TEST(KeySchedule, EndsOnTheWordsOfFips197AppendixC) {
  std::array<std::uint8_t, 32> key{};
  std::iota(key.begin(), key.end(), 0);
  EXPECT_EQ(expand_key(Bytes(key).first(16)).words[43], 0xc5302b4d);
  EXPECT_EQ(expand_key(Bytes(key).first(24)).words[51], 0x5d1da4e3U);
  EXPECT_EQ(expand_key(key).words[59], 0x36de686dU);
}

// Test case 2 of McGrew and Viega's specification of GCM.
TEST(Ghash, HashesThePublishedExample) {
  const Block h = {0x66, 0xe9, 0x4b, 0xd4, 0xef, 0x8a, 0x2c, 0x3b,
                   0x88, 0x4c, 0xfa, 0x59, 0xca, 0x34, 0x2b, 0x2e};
  const Block text = {0x03, 0x88, 0xda, 0xce, 0x60, 0xb6, 0xa3, 0x92,
                      0xf3, 0x28, 0xc2, 0xb9, 0x71, 0xb2, 0xfe, 0x78};
  const Block hash = {0xf3, 0x8c, 0xbb, 0x1a, 0xd6, 0x92, 0x23, 0xdc,
                      0xc3, 0x45, 0x7a, 0xe5, 0xb6, 0xb0, 0xf8, 0x85};
  HashElement sum = hash_product(hash_element(text), hash_key(h));
  sum ^= hash_element(hash_lengths(0, 16));
  EXPECT_EQ(hash_block(hash_product(sum, hash_key(h))), hash);
  EXPECT_EQ(hash_product(sum, hash_one), sum);
}

TEST(Counter, CarriesThroughAllBits) {
  Block ones;
  ones.fill(0xff);
  EXPECT_EQ(add_to_counter(ones, 1), Block{});
  EXPECT_EQ(add_to_counter(ones, ~std::uint64_t{0}),
            (Block{0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 255, 255, 255, 254}));
}

TEST(SlotRing, FinishesEachChunkOnceInOrderAndBeforeItsSlotIsReused) {
  for (std::size_t slots = 1; slots <= 4; ++slots) {
    SlotRing ring(slots);
    std::vector<int> in_slot(slots, -1);
    int next_to_finish = 0;
    const auto finish = [&](std::size_t slot) {
      EXPECT_EQ(std::exchange(in_slot.at(slot), -1), next_to_finish++);
    };
    for (int chunk = 0; chunk < 11; ++chunk) {
      EXPECT_EQ(std::exchange(in_slot.at(ring.take(finish)), chunk), -1);
      if (chunk == 3) {
        EXPECT_EQ(next_to_finish, 4 - slots);  // no sooner than it must
      }
      if (chunk == 5) ring.drain(finish);
    }
    ring.drain(finish);
    EXPECT_EQ(next_to_finish, 11);
  }
}

}  // namespace
}  // namespace aesbench::common
