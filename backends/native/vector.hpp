// Vectors of one, two or four blocks. Everything here and in the headers built on it has internal
// linkage, since each kernel's file compiles it for another instruction set.
#pragma once

#include <cstdint>
#include <cstring>
#include <utility>

#ifdef __SSE2__
#include <immintrin.h>
#endif
#ifdef __ARM_NEON
#include <arm_neon.h>
#endif

#include "native/kernel.hpp"

#ifndef ALWAYS_INLINE
#define ALWAYS_INLINE __attribute__((always_inline))
#endif
#define UNROLLED _Pragma("GCC unroll 16")

namespace aesbench::native {
namespace {

template <typename Element, std::size_t Size>
struct VectorOf {
  using type [[gnu::vector_size(Size)]] = Element;
};

template <int Lanes>
using Blocks = typename VectorOf<std::uint64_t, Lanes * block_bytes>::type;
using OneBlock = Blocks<1>;

template <typename V>
constexpr int lanes_of = sizeof(V) / block_bytes;

template <typename Element, typename V>
ALWAYS_INLINE inline auto as(V value) {
  return reinterpret_cast<typename VectorOf<Element, sizeof(V)>::type>(value);
}

template <typename V>
ALWAYS_INLINE inline V load(const std::uint8_t* from) {
  V value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename V>
ALWAYS_INLINE inline void store(std::uint8_t* to, V value) {
  std::memcpy(to, &value, sizeof value);
}

ALWAYS_INLINE inline const std::uint8_t* bytes_of(const OneBlock& block) {
  return reinterpret_cast<const std::uint8_t*>(&block);
}

// Skips the read that an ordinary store to a cold line costs. `to` is aligned to the vector.
template <typename V>
ALWAYS_INLINE inline void store_streaming(std::uint8_t* to, V value) {
#ifdef __AVX512F__
  if constexpr (lanes_of<V> == 4)
    return _mm512_stream_si512(reinterpret_cast<__m512i*>(to), __m512i(value));
#endif
#ifdef __AVX2__
  if constexpr (lanes_of<V> == 2)
    return _mm256_stream_si256(reinterpret_cast<__m256i*>(to), __m256i(value));
#endif
#ifdef __SSE2__
  if constexpr (lanes_of<V> == 1)
    return _mm_stream_si128(reinterpret_cast<__m128i*>(to), __m128i(value));
#endif
  store(to, value);
}

ALWAYS_INLINE inline void finish_streaming() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

// Keeps the compiler from regrouping a sum across this value, which costs registers or latency.
template <typename V>
ALWAYS_INLINE inline V opaque(V value) {
#ifdef __AES__
  asm("" : "+v"(value));
#elif defined(__ARM_FEATURE_CRYPTO)
  asm("" : "+w"(value));
#endif
  return value;
}

// Word i of the result is word(i).
template <typename V, typename Word>
ALWAYS_INLINE inline V generate(Word word) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) ALWAYS_INLINE {
    return V{static_cast<std::uint64_t>(word(I))...};
  }
  (std::make_index_sequence<2 * lanes_of<V>>());
}

template <typename V>
ALWAYS_INLINE inline V broadcast(OneBlock block) {
#ifdef __AVX512F__
  if constexpr (lanes_of<V> == 4) return V(_mm512_maskz_broadcast_i32x4(0xffff, __m128i(block)));
#endif
#ifdef __AVX2__
  if constexpr (lanes_of<V> == 2) return V(_mm256_broadcastsi128_si256(__m128i(block)));
#endif
  if constexpr (lanes_of<V> == 1) return block;
  return generate<V>([&](std::size_t i) ALWAYS_INLINE { return block[i % 2]; });
}

template <int Lane, typename V>
ALWAYS_INLINE inline OneBlock lane(V value) {
#ifdef __AVX2__
  // GCC would permute the whole vector, and then store its first block.
  if constexpr (lanes_of<V> == 2 && Lane == 1)
    return OneBlock(_mm256_extracti128_si256(__m256i(value), 1));
#endif
  return __builtin_shufflevector(value, value, 2 * Lane, 2 * Lane + 1);
}

// The value itself, or its first block.
template <typename Narrow, typename V>
ALWAYS_INLINE inline Narrow narrowed(V value) {
  if constexpr (lanes_of<Narrow> == 1) {
    return lane<0>(value);
  } else {
    return value;
  }
}

template <typename V>
ALWAYS_INLINE inline OneBlock xor_of_lanes(V value) {
  if constexpr (lanes_of<V> == 4) {
    return xor_of_lanes(__builtin_shufflevector(value, value, 0, 1, 2, 3) ^
                        __builtin_shufflevector(value, value, 4, 5, 6, 7));
  } else if constexpr (lanes_of<V> == 2) {
    return lane<0>(value) ^ lane<1>(value);
  } else {
    return value;
  }
}

template <typename V>
ALWAYS_INLINE inline bool is_zero(V value) {
#ifdef __AVX512F__
  if constexpr (lanes_of<V> == 4)
    return _mm512_test_epi64_mask(__m512i(value), __m512i(value)) == 0;
#endif
  std::uint64_t any = 0;
  UNROLLED for (int i = 0; i < 2 * lanes_of<V>; ++i) any |= value[i];
  return any == 0;
}

// Two blocks, then zeros.
template <typename V>
ALWAYS_INLINE inline V pair_of(OneBlock first, OneBlock second) {
#ifdef __AVX2__
  const __m256i pair = _mm256_set_m128i(__m128i(second), __m128i(first));
  if constexpr (lanes_of<V> == 2) return V(pair);
#endif
#ifdef __AVX512F__
  if constexpr (lanes_of<V> == 4) return V(_mm512_maskz_inserti64x4(0xff, __m512i{}, pair, 0));
#endif
  return generate<V>([&](std::size_t i) ALWAYS_INLINE {
    return i < 2 ? first[i % 2] : i < 4 ? second[i % 2] : 0;
  });
}

// One block, then zeros.
template <typename V>
ALWAYS_INLINE inline V in_first_lane(OneBlock block) {
#ifdef __AVX512F__
  if constexpr (lanes_of<V> == 4) return V(_mm512_zextsi128_si512(__m128i(block)));
#endif
#ifdef __AVX2__
  if constexpr (lanes_of<V> == 2) return V(_mm256_zextsi128_si256(__m128i(block)));
#endif
  return generate<V>([&](std::size_t i) ALWAYS_INLINE { return i < 2 ? block[i % 2] : 0; });
}

// Block i of the result is read from at(i).
template <typename V, typename At>
ALWAYS_INLINE inline V gather(At at) {
  const auto block = [&](int i) ALWAYS_INLINE { return load<OneBlock>(at(i)); };
#ifdef __AVX512F__
  if constexpr (lanes_of<V> == 4) {
    // A masked broadcast from memory needs no shuffle.
    auto blocks = __m512i(broadcast<V>(block(0)));
    UNROLLED for (int i = 1; i < 4; ++i) {
      blocks = _mm512_mask_broadcast_i32x4(blocks, 0xf << 4 * i, __m128i(block(i)));
    }
    return V(blocks);
  }
#endif
  if constexpr (lanes_of<V> == 1) return block(0);
  if constexpr (lanes_of<V> == 2) return pair_of<V>(block(0), block(1));
  return generate<V>([&](std::size_t i) ALWAYS_INLINE { return block(i / 2)[i % 2]; });
}

// Block i of `value` is written to at(i).
template <typename V, typename At>
ALWAYS_INLINE inline void scatter(V value, At at) {
  [&]<int... I>(std::integer_sequence<int, I...>) ALWAYS_INLINE {
    (store(at(I), lane<I>(value)), ...);
  }
  (std::make_integer_sequence<int, lanes_of<V>>());
}

// In each block, the low halves of the two, or the high ones.
template <bool High, typename V>
ALWAYS_INLINE inline V halves_of(V one, V other) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) ALWAYS_INLINE {
    return __builtin_shufflevector(one, other, (I / 2 * 2 + High + I % 2 * sizeof...(I))...);
  }
  (std::make_index_sequence<2 * lanes_of<V>>());
}

// `first`, then all of `value` but its last block.
template <typename V>
ALWAYS_INLINE inline V shift_in(OneBlock first, V value) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) ALWAYS_INLINE {
    return __builtin_shufflevector(in_first_lane<V>(first), value,
                                   (I < 2 ? I : sizeof...(I) + I - 2)...);
  }
  (std::make_index_sequence<2 * lanes_of<V>>());
}

// In each block, byte i becomes byte Source(i), or zero where that lies outside the block.
template <int (*Source)(int), typename V>
ALWAYS_INLINE inline V permute_bytes(V value) {
  return [&]<int... I>(std::integer_sequence<int, I...>) ALWAYS_INLINE {
    constexpr int zero = sizeof...(I);
    return V(__builtin_shufflevector(
        as<std::uint8_t>(value), as<std::uint8_t>(V{}),
        (Source(I % 16) < 0 || Source(I % 16) > 15 ? zero + I : I / 16 * 16 + Source(I % 16))...));
  }
  (std::make_integer_sequence<int, sizeof(V)>());
}

constexpr int mirrored(int i) { return 15 - i; }

template <typename V>
ALWAYS_INLINE inline V reverse_bytes(V value) {
  return permute_bytes<mirrored>(value);
}

template <typename V>
ALWAYS_INLINE inline V swap_halves(V value) {
  return [&]<int... I>(std::integer_sequence<int, I...>) ALWAYS_INLINE {
    return V(
        __builtin_shufflevector(as<std::uint32_t>(value), as<std::uint32_t>(value), (I ^ 2)...));
  }
  (std::make_integer_sequence<int, sizeof(V) / 4>());
}

template <int Count>
constexpr int moved_up(int i) {
  return i - Count;
}

// Each block as a little-endian number, shifted left by whole bytes, or right if `Count` < 0.
template <int Count, typename V>
ALWAYS_INLINE inline V shift_bytes(V value) {
#ifdef __AVX512BW__
  if constexpr (lanes_of<V> == 4 && Count > 0) return V(_mm512_bslli_epi128(__m512i(value), Count));
  if constexpr (lanes_of<V> == 4 && Count < 0)
    return V(_mm512_bsrli_epi128(__m512i(value), -Count));
#endif
#ifdef __AVX2__
  if constexpr (lanes_of<V> == 2 && Count > 0) return V(_mm256_bslli_epi128(__m256i(value), Count));
  if constexpr (lanes_of<V> == 2 && Count < 0)
    return V(_mm256_bsrli_epi128(__m256i(value), -Count));
#endif
#ifdef __SSE2__
  if constexpr (lanes_of<V> == 1 && Count > 0) return V(_mm_bslli_si128(__m128i(value), Count));
  if constexpr (lanes_of<V> == 1 && Count < 0) return V(_mm_bsrli_si128(__m128i(value), -Count));
#endif
  return permute_bytes<moved_up<Count>>(value);
}

}  // namespace
}  // namespace aesbench::native
