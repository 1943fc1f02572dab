#pragma once

#include "native/batches.hpp"

namespace aesbench::native {
namespace {

// Each block times x^Power, modulo x^128 + x^7 + x^2 + x + 1.
template <typename K, int Power, typename V>
ALWAYS_INLINE inline V times_x(V tweak) {
  const auto reduced = [](V overflow) ALWAYS_INLINE {
    if constexpr (K::in_hardware) {
      return K::template multiply<false>(overflow, broadcast<V>(OneBlock{0x87, 0}));
    } else {
      return overflow ^ overflow << 1 ^ overflow << 2 ^ overflow << 7;
    }
  };
  if constexpr (Power == 0) {
    return tweak;
  } else if constexpr (Power % 8 == 0) {
    return shift_bytes<Power / 8>(tweak) ^ reduced(shift_bytes<Power / 8 - 16>(tweak));
  } else {
    const V tops = tweak >> (64 - Power);
    return tweak << Power ^ shift_bytes<8>(tops) ^ reduced(shift_bytes<-8>(tops));
  }
}

// The tweaks of consecutive blocks, one in each lane.
template <typename K, typename V>
ALWAYS_INLINE inline V spread_tweak(OneBlock tweak) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) ALWAYS_INLINE {
    V tweaks{};
    ((tweaks = shift_in(times_x<K, lanes_of<V> - 1 - Lane>(tweak), tweaks)), ...);
    return tweaks;
  }
  (std::make_integer_sequence<int, lanes_of<V>>());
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
ALWAYS_INLINE inline OneBlock xts_block(const State& state, OneBlock text, OneBlock tweak) {
  OneBlock x[] = {text ^ tweak};
  crypt<K, Inverse>(state.data, x, [&](int) ALWAYS_INLINE { return tweak; });
  return x[0];
}

// The last whole block and the `part` bytes after it.
template <typename K, bool Inverse>
[[gnu::noinline]] void steal_ciphertext(const State& state, OneBlock tweak, const std::uint8_t* in,
                                        std::uint8_t* out, std::size_t part) {
  const OneBlock next = times_x<K, 1>(tweak);
  const OneBlock first = xts_block<K, Inverse>(state, load<OneBlock>(in), Inverse ? next : tweak);
  OneBlock second = first;
  std::memcpy(&second, in + block_bytes, part);
  std::memcpy(out + block_bytes, &first, part);
  store(out, xts_block<K, Inverse>(state, second, Inverse ? tweak : next));
}

template <typename K, bool Inverse>
bool xts(State& state, const Message& message) {
  using Wide = Blocks<K::lanes>;
  const std::uint8_t* in = message.in;
  std::uint8_t* out = message.out;
  const OneBlock first = encrypt_block<K>(state.tweak, load<OneBlock>(message.iv.data()));
  if (message.bytes == block_bytes) {
    store(out, xts_block<K, Inverse>(state, load<OneBlock>(in), first));
    return true;
  }
  const std::size_t part = message.bytes % block_bytes;
  const std::size_t bytes = message.bytes - (part == 0 ? 0 : part + block_bytes);
  // Whole batches find their tweaks ready, and move each on by a cheap shift of whole bytes.
  Wide ready[K::batch];
  ready[0] = spread_tweak<K, Wide>(first);
  if (bytes >= sizeof ready) fill_tweaks<K>(ready);
  for_each_batch<K>(
      state, in, out, bytes,
      [&]<typename V, int N>(const std::uint8_t* from, V(&x)[N]) ALWAYS_INLINE {
        constexpr bool whole = sizeof x == sizeof ready;
        V tweaks[N];
        if constexpr (whole) {
          UNROLLED for (int i = 0; i < N; ++i) tweaks[i] = ready[i];
        } else {
          tweaks[0] = load<V>(reinterpret_cast<const std::uint8_t*>(ready));
          fill_tweaks<K>(tweaks);
        }
        UNROLLED for (int i = 0; i < N; ++i) x[i] = vectors_at<V>(from)(i) ^ tweaks[i];
        crypt<K, Inverse>(state.data, x, [&](int i) ALWAYS_INLINE { return tweaks[i]; });
        ready[0] = times_x<K, N * lanes_of<V>>(ready[0]);
        if constexpr (whole) {
          UNROLLED for (int i = 1; i < N; ++i) ready[i] = times_x<K, N * lanes_of<V>>(ready[i]);
        }
      });
  if (part != 0) steal_ciphertext<K, Inverse>(state, lane<0>(ready[0]), in, out, part);
  return true;
}

}  // namespace
}  // namespace aesbench::native
