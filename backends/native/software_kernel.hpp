// What the kernels without AES instructions have in common.
#pragma once

#include "common/key_schedule.hpp"
#include "native/batches.hpp"

namespace aesbench::native {
namespace {

struct SoftwareKernel {
  static constexpr bool in_hardware = false;
  static constexpr bool holds_keys = false;

  template <typename V>
  static V whitening(const Schedule&, int /*i*/ = 0) {
    return V{};
  }

  // For decryption, the keys of FIPS 197's equivalent inverse cipher.
  template <bool Inverse>
  static common::RoundKeys round_keys(Schedule schedule, const std::uint8_t* key) {
    const common::RoundKeys keys = common::expand_key({key, key_bytes(schedule)});
    return Inverse ? common::inverse_keys(keys) : keys;
  }
};

// A kernel that takes one block at a time, in Cipher::block<Inverse>().
template <typename Cipher, int Lanes = 1, int Batch = 1>
struct BlockwiseKernel : SoftwareKernel {
  static constexpr int lanes = Lanes;
  static constexpr int batch = Batch;
  static constexpr std::size_t round_key_bytes = block_bytes;

  template <bool Inverse>
  static void expand(Schedule schedule, const std::uint8_t* key) {
    const common::RoundKeys keys = round_keys<Inverse>(schedule, key);
    std::memcpy(schedule.keys, keys.words.data(), (keys.rounds + 1) * block_bytes);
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
