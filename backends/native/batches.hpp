// Walks a message in a kernel's widest batches, then in ever smaller ones.
//
// A kernel K gives:
//   lanes, batch                       blocks in a vector, and vectors in flight
//   in_hardware                        whether AES and multiply() are instructions
//   expand<Inverse>(schedule, key, n)  the key schedule
//   whitening<V>(schedule)             what the caller must add to each block first; may be zero
//   rounds<Inverse>(schedule, x, mask) the rest of the cipher on x[i], with mask(i) added after
//   multiply<High>(a, b)               the carry-less product of the low or the high halves
#pragma once

#include "native/vector.hpp"

namespace aesbench::native {
namespace {

template <typename K, bool Inverse, typename V, int N, typename Mask>
ALWAYS_INLINE inline void crypt(const Schedule& schedule, V (&x)[N], Mask mask) {
  const V whitening = K::template whitening<V>(schedule);
  UNROLLED for (int i = 0; i < N; ++i) x[i] ^= whitening;
  K::template rounds<Inverse>(schedule, x, mask);
}

template <typename K>
ALWAYS_INLINE inline OneBlock encrypt_block(const Schedule& schedule, OneBlock block) {
  OneBlock x[] = {block};
  crypt<K, false>(schedule, x, [](int) ALWAYS_INLINE { return OneBlock{}; });
  return x[0];
}

template <typename V, int N, typename Step>
ALWAYS_INLINE inline void run_batch(const std::uint8_t*& in, std::uint8_t*& out, Step& step,
                                    bool streaming = false) {
  V x[N];
  step(in, x);
  if (__builtin_expect(streaming, false)) {
    UNROLLED for (int i = 0; i < N; ++i) store_streaming(out + i * sizeof(V), x[i]);
  } else {
    UNROLLED for (int i = 0; i < N; ++i) store(out + i * sizeof(V), x[i]);
  }
  in += sizeof x;
  out += sizeof x;
}

// What is left is under 2 * N vectors, so each bit of its length is one batch.
template <typename V, int N, typename Step>
ALWAYS_INLINE inline void run_remainder(const std::uint8_t*& in, std::uint8_t*& out,
                                        std::size_t bytes, Step& step) {
  if constexpr (N > 0) {
    if ((bytes & N * sizeof(V)) != 0) run_batch<V, N>(in, out, step);
    run_remainder<V, N / 2>(in, out, bytes, step);
  } else if constexpr (lanes_of<V> > 1) {
    run_remainder<OneBlock, lanes_of<V> / 2>(in, out, bytes, step);
  }
}

// step(in, x) fills the array x with the output for that much of `in`. A part of a block at the end
// is left to the caller, with `in` and `out` pointing at it.
template <typename K, typename Step>
ALWAYS_INLINE inline void for_each_batch(const State& state, const std::uint8_t*& in,
                                         std::uint8_t*& out, std::size_t bytes, Step step) {
  using V = Blocks<K::lanes>;
  constexpr std::size_t batch_bytes = K::batch * sizeof(V);
  // Hardware prefetchers stop at each page's end; this distance carries the stream across.
  constexpr std::size_t prefetch_bytes = 2048;
  if (bytes == block_bytes) return run_batch<OneBlock, 1>(in, out, step);
  if (K::in_hardware && bytes == 2 * block_bytes) return run_batch<OneBlock, 2>(in, out, step);
  if (bytes >= batch_bytes) {
    const bool streaming = bytes >= state.streaming_bytes && in != out &&
                           reinterpret_cast<std::uintptr_t>(out) % 64 == 0;
    for (std::size_t left = bytes / batch_bytes; left > 0; --left) {
      UNROLLED for (std::size_t line = 0; line < batch_bytes; line += 64) {
        __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(in) +
                                                         prefetch_bytes + line));
      }
      run_batch<V, K::batch>(in, out, step, streaming);
    }
    if (streaming) finish_streaming();
    if (bytes % batch_bytes == 0) return;
  }
  run_remainder<V, K::batch / 2>(in, out, bytes, step);
}

// Vector i of the data at `in`.
template <typename V>
ALWAYS_INLINE inline auto vectors_at(const std::uint8_t* in) {
  return [in](int i) ALWAYS_INLINE { return load<V>(in + i * sizeof(V)); };
}

// Adds keystream to the last bytes of a message, and returns the output padded with zeros.
inline OneBlock finish_part(OneBlock keystream, const std::uint8_t* in, std::uint8_t* out,
                            std::size_t bytes) {
  const OneBlock result = keystream ^ load_part(in, bytes);
  std::memcpy(out, &result, bytes);
  return load_part(out, bytes);
}

}  // namespace
}  // namespace aesbench::native
