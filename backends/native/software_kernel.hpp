// What the kernels without AES instructions have in common.
#pragma once

#include "common/key_schedule.hpp"
#include "native/vector.hpp"

namespace aesbench::native {
namespace {

// In constant time, from integer products: with every fourth bit kept, no carry reaches the next.
inline std::uint64_t carryless_32(std::uint32_t one, std::uint32_t other) {
  constexpr std::uint32_t spaced = 0x11111111;
  std::uint64_t product = 0;
  UNROLLED for (int phase = 0; phase < 4; ++phase) {
    std::uint64_t sum = 0;
    UNROLLED for (int i = 0; i < 4; ++i) {
      sum ^= std::uint64_t{one & spaced << i} * (other & spaced << (phase - i + 4) % 4);
    }
    product |= sum & 0x1111111111111111ULL << phase;
  }
  return product;
}

[[gnu::noinline]] inline OneBlock carryless_64(std::uint64_t one, std::uint64_t other) {
  const std::uint64_t low = carryless_32(one, other);
  const std::uint64_t high = carryless_32(one >> 32, other >> 32);
  const std::uint64_t middle = carryless_32(one ^ one >> 32, other ^ other >> 32) ^ low ^ high;
  return OneBlock{low ^ middle << 32, high ^ middle >> 32};
}

struct SoftwareKernel {
  static constexpr bool in_hardware = false;

  template <typename V>
  static V whitening(const Schedule&) {
    return V{};
  }

  template <bool High, typename V>
  ALWAYS_INLINE static V multiply(V one, V other) {
    V product{};
    for (int i = 2 * lanes_of<V> - 2; i >= 0; i -= 2) {
      product = shift_in(carryless_64(one[i + High], other[i + High]), product);
    }
    return product;
  }

  // For decryption, the keys of FIPS 197's equivalent inverse cipher.
  template <bool Inverse>
  static common::RoundKeys round_keys(const std::uint8_t* key, int key_bytes) {
    const common::RoundKeys keys = common::expand_key({key, static_cast<std::size_t>(key_bytes)});
    return Inverse ? common::inverse_keys(keys) : keys;
  }
};

// A kernel that takes one block at a time, in Cipher::block<Inverse>().
template <typename Cipher, int Lanes = 1, int Batch = 1>
struct BlockwiseKernel : SoftwareKernel {
  static constexpr int lanes = Lanes;
  static constexpr int batch = Batch;

  template <bool Inverse>
  static void expand(Schedule& schedule, const std::uint8_t* key, int key_bytes) {
    const common::RoundKeys keys = round_keys<Inverse>(key, key_bytes);
    schedule.rounds = keys.rounds;
    std::memcpy(schedule.keys, keys.words.data(), sizeof keys.words);
  }

  template <bool Inverse, typename V, int N, typename Mask>
  ALWAYS_INLINE static void rounds(const Schedule& schedule, V (&x)[N], Mask mask) {
    auto* bytes = reinterpret_cast<std::uint8_t*>(x);
    for (std::size_t at = 0; at < sizeof x; at += block_bytes) {
      store(bytes + at, Cipher::template block<Inverse>(schedule, load<OneBlock>(bytes + at)));
    }
    for (int i = 0; i < N; ++i) x[i] ^= mask(i);
  }
};

}  // namespace
}  // namespace aesbench::native
