// The first bytes of a vector, from none to all. Memory past them is not touched.
#pragma once

#include <array>

#include "native/vector.hpp"

namespace aesbench::native {
namespace {

// Up to eight bytes, as two reads that may overlap.
ALWAYS_INLINE inline std::uint64_t load_few(const std::uint8_t* from, std::size_t bytes) {
  if (bytes >= 4) {
    return load<std::uint32_t>(from) | std::uint64_t{load<std::uint32_t>(from + bytes - 4)}
                                           << 8 * (bytes - 4);
  }
  if (bytes == 0) return 0;
  return from[0] | from[bytes / 2] << 8 * (bytes / 2) | from[bytes - 1] << 8 * (bytes - 1);
}

ALWAYS_INLINE inline void store_few(std::uint8_t* to, std::uint64_t word, std::size_t bytes) {
  if (bytes >= 4) {
    store(to, static_cast<std::uint32_t>(word));
    store(to + bytes - 4, static_cast<std::uint32_t>(word >> 8 * (bytes - 4)));
  } else if (bytes > 0) {
    to[0] = static_cast<std::uint8_t>(word);
    to[bytes / 2] = static_cast<std::uint8_t>(word >> 8 * (bytes / 2));
    to[bytes - 1] = static_cast<std::uint8_t>(word >> 8 * (bytes - 1));
  }
}

// Byte i of the result is byte i + `by` of the block, or zero. `by` is from -16 to 16.
ALWAYS_INLINE inline OneBlock slide_bytes(OneBlock block, std::ptrdiff_t by) {
  static constexpr auto sources = [] {
    std::array<std::uint8_t, 3 * block_bytes> table{};
    for (std::size_t i = 0; i < table.size(); ++i)
      table[i] = i / block_bytes == 1 ? i % block_bytes : 0x80;
    return table;
  }();
  const std::uint8_t* const source = sources.data() + block_bytes + by;
#if defined(__SSSE3__)
  return OneBlock(_mm_shuffle_epi8(__m128i(block), __m128i(load<OneBlock>(source))));
#elif defined(__aarch64__)
  return OneBlock(vqtbl1q_u8(uint8x16_t(block), vld1q_u8(source)));
#else
  std::uint8_t padded[3 * block_bytes] = {};
  store(padded + block_bytes, block);
  return load<OneBlock>(padded + (source - sources.data()));
#endif
}

// The last 1 to 16 bytes of a message that has a whole block or more, without a branch.
ALWAYS_INLINE inline OneBlock load_end(const std::uint8_t* end, std::size_t bytes) {
  return slide_bytes(load<OneBlock>(end - block_bytes),
                     static_cast<std::ptrdiff_t>(block_bytes - bytes));
}

// It spoils the bytes before those, so the block before them must be stored afterwards.
ALWAYS_INLINE inline void store_end(std::uint8_t* end, OneBlock value, std::size_t bytes) {
  store(end - block_bytes, slide_bytes(value, -static_cast<std::ptrdiff_t>(block_bytes - bytes)));
}

#ifdef __AVX512BW__

ALWAYS_INLINE inline std::uint64_t byte_mask(std::size_t bytes) { return _bzhi_u64(~0ULL, bytes); }

template <typename V>
ALWAYS_INLINE inline V load_part(const std::uint8_t* from, std::size_t bytes) {
  if constexpr (lanes_of<V> == 4) return V(_mm512_maskz_loadu_epi8(byte_mask(bytes), from));
  if constexpr (lanes_of<V> == 1) return V(_mm_maskz_loadu_epi8(byte_mask(bytes), from));
}

template <typename V>
ALWAYS_INLINE inline void store_part(std::uint8_t* to, V value, std::size_t bytes) {
  if constexpr (lanes_of<V> == 4) _mm512_mask_storeu_epi8(to, byte_mask(bytes), __m512i(value));
  if constexpr (lanes_of<V> == 1) _mm_mask_storeu_epi8(to, byte_mask(bytes), __m128i(value));
}

template <typename V>
ALWAYS_INLINE inline V keep_first(V value, std::size_t bytes) {
  if constexpr (lanes_of<V> == 4) return V(_mm512_maskz_mov_epi8(byte_mask(bytes), __m512i(value)));
  if constexpr (lanes_of<V> == 1) return V(_mm_maskz_mov_epi8(byte_mask(bytes), __m128i(value)));
}

#else

// The rest of the vector is zero.
template <typename V>
ALWAYS_INLINE inline V load_part(const std::uint8_t* from, std::size_t bytes) {
  if (bytes == sizeof(V)) return load<V>(from);
  if constexpr (lanes_of<V> == 1) {
    if (bytes <= 8) return V{load_few(from, bytes), 0};
    return V{load<std::uint64_t>(from), load<std::uint64_t>(from + bytes - 8) >> 8 * (16 - bytes)};
  } else {
    const std::size_t whole = bytes / block_bytes;
    V value = shift_in(load_part<OneBlock>(from + whole * block_bytes, bytes % block_bytes), V{});
    UNROLLED for (std::size_t i = lanes_of<V> - 1; i > 0; --i) {
      if (i <= whole) value = shift_in(load<OneBlock>(from + (i - 1) * block_bytes), value);
    }
    return value;
  }
}

template <typename V>
ALWAYS_INLINE inline void store_part(std::uint8_t* to, V value, std::size_t bytes) {
  if (bytes == sizeof(V)) return store(to, value);
  if constexpr (lanes_of<V> == 1) {
    if (bytes <= 8) return store_few(to, value[0], bytes);
    // The second store mends what the first put before the high half.
    store(to + bytes - 8, std::uint64_t{value[1]} << 8 * (16 - bytes));
    store(to, std::uint64_t{value[0]});
  } else {
    OneBlock block = lane<0>(value);
    UNROLLED for (int i = 1; i < lanes_of<V>; ++i) {
      if (bytes < block_bytes) break;
      store(to, block);
      to += block_bytes;
      bytes -= block_bytes;
      block = OneBlock{value[2 * i], value[2 * i + 1]};
    }
    store_part(to, block, bytes);
  }
}

template <typename V>
ALWAYS_INLINE inline V keep_first(V value, std::size_t bytes) {
  constexpr std::uint64_t all = ~0ULL;
  alignas(64) static constexpr std::uint64_t ones_then_zeros[16] = {all, all, all, all,
                                                                    all, all, all, all};
  return value & load<V>(reinterpret_cast<const std::uint8_t*>(&ones_then_zeros[8]) - bytes);
}

#endif

}  // namespace
}  // namespace aesbench::native
