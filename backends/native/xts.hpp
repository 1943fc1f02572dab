#pragma once

#include "native/batches.hpp"

namespace aesbench::native {
namespace {

// What the bits that left the top of a block add to its bottom: the low word times 0x87.
template <typename K, typename V>
ALWAYS_INLINE inline V wrapped(V overflow) {
  if constexpr (K::in_hardware) {
    return K::template multiply<false>(overflow, broadcast<V>(OneBlock{0x87, 0}));
  } else {
    return overflow ^ overflow << 1 ^ overflow << 2 ^ overflow << 7;
  }
}

// Each block times x^power, modulo x^128 + x^7 + x^2 + x + 1. The power is up to 56: one number,
// or a vector with one for each word.
template <typename K, typename V, typename Power>
ALWAYS_INLINE inline V times_x_to(V tweak, Power power) {
  const V tops = tweak >> 1 >> (63 - power);
  return tweak << power ^ shift_bytes<8>(tops) ^ wrapped<K>(shift_bytes<-8>(tops));
}

template <typename K, int Power, typename V>
ALWAYS_INLINE inline V times_x(V tweak) {
  if constexpr (Power == 0) {
    return tweak;
  } else if constexpr (Power % 8 == 0) {
    return shift_bytes<Power / 8>(tweak) ^ wrapped<K>(shift_bytes<Power / 8 - 16>(tweak));
  } else {
    return times_x_to<K>(tweak, Power);
  }
}

// The tweaks of consecutive blocks, one in each lane.
template <typename K, typename V>
ALWAYS_INLINE inline V spread_tweak(OneBlock tweak) {
  if constexpr (lanes_of<V> == 1) return tweak;
  return times_x_to<K>(broadcast<V>(tweak), generate<V>([](std::size_t i) { return i / 2; }));
}

// From tweaks[0], those of the blocks that follow.
template <typename K, typename V, int N>
ALWAYS_INLINE inline void fill_tweaks(V (&tweaks)[N]) {
  constexpr int per_byte = 8 / lanes_of<V>;
  [&]<int... I>(std::integer_sequence<int, I...>) ALWAYS_INLINE {
    ((tweaks[I] = times_x<K, I * lanes_of<V>>(tweaks[0])), ...);
  }
  (std::make_integer_sequence<int, (N < per_byte ? N : per_byte)>());
  UNROLLED for (int i = per_byte; i < N; ++i) tweaks[i] = times_x<K, 8>(tweaks[i - per_byte]);
}

template <typename K, bool Inverse>
ALWAYS_INLINE inline OneBlock xts_block(Schedule schedule, OneBlock text, OneBlock tweak) {
  OneBlock x[] = {text ^ tweak};
  crypt<K, Inverse>(schedule, x, [&](int) ALWAYS_INLINE { return tweak; });
  return x[0];
}

// The last whole block and the `part` bytes after it.
template <typename K, bool Inverse>
ALWAYS_INLINE inline void steal_ciphertext(Schedule schedule, OneBlock tweak,
                                           const std::uint8_t* in, std::uint8_t* out,
                                           std::size_t part) {
  const OneBlock next = times_x<K, 1>(tweak);
  const OneBlock first =
      xts_block<K, Inverse>(schedule, load<OneBlock>(in), Inverse ? next : tweak);
  const OneBlock second =
      first ^ keep_first(first, part) ^ load_part<OneBlock>(in + block_bytes, part);
  store_part(out + block_bytes, first, part);
  store(out, xts_block<K, Inverse>(schedule, second, Inverse ? tweak : next));
}

// One or more whole batches. Gives the first vector of tweaks of the last.
template <typename K, bool Inverse, typename V>
ALWAYS_INLINE inline V xts_batches(const Key& key, V first_tweaks, const std::uint8_t* in,
                                   std::uint8_t* out, std::size_t bytes) {
  const Schedule schedule = key.data;
  const std::uint8_t* const last = in + bytes - batch_bytes_of<K>;
  V tweaks[K::batch];
  tweaks[0] = first_tweaks;
  fill_tweaks<K>(tweaks);
  for_each_whole_batch<K>(
      key, in, out, bytes, [&](const std::uint8_t* from, V(&x)[K::batch]) ALWAYS_INLINE {
        UNROLLED for (int i = 0; i < K::batch; ++i) x[i] = vectors_at<V>(from)(i) ^ tweaks[i];
        crypt<K, Inverse>(schedule, x, [&](int i) ALWAYS_INLINE { return tweaks[i]; });
        if (from == last) return;
        // A batch on, by a cheap shift of whole bytes.
        UNROLLED for (int i = 0; i < K::batch; ++i) tweaks[i] =
            times_x<K, K::batch * K::lanes>(tweaks[i]);
      });
  return tweaks[0];
}

// The same where a vector is one block. The tweaks are counted in integer registers, a batch ahead,
// which leaves the vector units to AES.
template <typename K, bool Inverse>
ALWAYS_INLINE inline OneBlock xts_batches_by_words(const Key& key, OneBlock first_tweak,
                                                   const std::uint8_t* in, std::uint8_t* out,
                                                   std::size_t bytes) {
  const Schedule schedule = key.data;
  std::uint64_t low = first_tweak[0];
  std::uint64_t high = first_tweak[1];
  alignas(16) std::uint64_t next[2 * K::batch];
  const auto count_tweak = [&](int i) ALWAYS_INLINE {
    next[2 * i] = low;
    next[2 * i + 1] = high;
    const std::uint64_t overflow = static_cast<std::int64_t>(high) >> 63 & 0x87;
    high = high << 1 | low >> 63;
    low = low << 1 ^ overflow;
  };
  UNROLLED for (int i = 0; i < K::batch; ++i) count_tweak(i);
  OneBlock tweaks[K::batch] = {};
  for_each_whole_batch<K>(
      key, in, out, bytes, [&](const std::uint8_t* from, OneBlock(&x)[K::batch]) ALWAYS_INLINE {
        asm("" : "+m"(next));  // a move between the two kinds of register would cost a vector unit
        UNROLLED for (int i = 0; i < K::batch; ++i) {
          tweaks[i] = vectors_at<OneBlock>(reinterpret_cast<const std::uint8_t*>(next))(i);
          x[i] = vectors_at<OneBlock>(from)(i) ^ tweaks[i];
        }
        K::template rounds<Inverse>(
            schedule, x, [&](int i) ALWAYS_INLINE { return tweaks[i]; }, count_tweak);
      });
  return tweaks[0];
}

// Whole blocks, short of a batch.
template <typename K, bool Inverse, typename V>
ALWAYS_INLINE inline void xts_tail(Schedule schedule, V first_tweaks, const std::uint8_t* in,
                                   std::uint8_t* out, std::size_t bytes) {
  const Tail<K> tail(bytes);
  V last = load_part<V>(in + tail.whole_bytes, tail.last_bytes);
  tail.unrolled([&]<int N>() ALWAYS_INLINE {
    V tweaks[N + 1];
    V x[N + 1];
    tweaks[0] = first_tweaks;
    fill_tweaks<K>(tweaks);
    UNROLLED for (int i = 0; i <= N; ++i) x[i] = (i < N ? vectors_at<V>(in)(i) : last) ^ tweaks[i];
    crypt<K, Inverse>(schedule, x, [&](int i) ALWAYS_INLINE { return tweaks[i]; });
    UNROLLED for (int i = 0; i < N; ++i) store(out + i * sizeof(V), x[i]);
    last = x[N];
  });
  store_part(out + tail.whole_bytes, last, tail.last_bytes);
}

// One data unit, from its encrypted tweak.
template <typename K, bool Inverse>
[[gnu::noinline]] void xts_unit(const Key& key, OneBlock tweak, const std::uint8_t* in,
                                std::uint8_t* out, std::size_t bytes) {
  using V = Blocks<K::lanes>;
  const std::size_t part = bytes % block_bytes;
  if (part != 0) bytes -= part + block_bytes;
  const std::size_t rest = bytes % batch_bytes_of<K>;
  const std::size_t done = bytes - rest;
  V tweaks = spread_tweak<K, V>(tweak);
  if (done > 0) {
    if constexpr (K::holds_keys && K::lanes == 1) {
      tweaks = xts_batches_by_words<K, Inverse>(key, tweaks, in, out, done);
    } else {
      tweaks = xts_batches<K, Inverse>(key, tweaks, in, out, done);
    }
    if (rest == 0 && part == 0) return;
    tweaks = times_x<K, K::batch * K::lanes>(tweaks);
  }
  // First, since its two blocks wait for each other, and the tail can run meanwhile.
  if (part != 0) {
    const OneBlock last_tweak =
        times_x_to<K>(lane<0>(tweaks), static_cast<int>(rest / block_bytes));
    steal_ciphertext<K, Inverse>(key.data, last_tweak, in + bytes, out + bytes, part);
  }
  if (rest > 0) xts_tail<K, Inverse>(key.data, tweaks, in + done, out + done, rest);
}

template <typename K, bool Inverse>
bool xts(const Key& key, const Message& message) {
  const OneBlock tweak = encrypt_block<K>(key.tweak, load<OneBlock>(message.iv.data()));
  if (message.bytes == block_bytes) {
    store(message.out, xts_block<K, Inverse>(key.data, load<OneBlock>(message.in), tweak));
  } else {
    xts_unit<K, Inverse>(key, tweak, message.in, message.out, message.bytes);
  }
  return true;
}

}  // namespace
}  // namespace aesbench::native
