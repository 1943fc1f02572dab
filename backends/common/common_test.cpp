#include <gtest/gtest.h>

#include <numeric>

#include "common/chain.hpp"
#include "common/key_schedule.hpp"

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

TEST(Counter, CarriesThroughAllBits) {
  Block ones;
  ones.fill(0xff);
  EXPECT_EQ(add_to_counter(ones, 1), Block{});
  EXPECT_EQ(add_to_counter(ones, ~std::uint64_t{0}),
            (Block{0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 255, 255, 255, 254}));
}

}  // namespace
}  // namespace aesbench::common
