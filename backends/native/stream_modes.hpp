// ECB, CBC, CFB and OFB, over any kernel.
#pragma once

#include "native/batches.hpp"

namespace aesbench::native {
namespace {

template <typename K, bool Inverse>
void ecb(Stream& stream, const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) {
  const Schedule schedule = stream.key.data;
  for_each_batch<K>(stream.key, in, out, bytes,
                    [&]<typename V, int N>(const std::uint8_t* from, V(&x)[N]) ALWAYS_INLINE {
                      UNROLLED for (int i = 0; i < N; ++i) x[i] = vectors_at<V>(from)(i);
                      crypt<K, Inverse>(schedule, x, [](int) ALWAYS_INLINE { return V{}; });
                    });
}

// CBC and CFB decrypt in parallel, from each ciphertext block and the one before it.
template <typename K, Mode Chaining>
void chained_decrypt(Stream& stream, const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) {
  const Schedule schedule = stream.key.data;
  auto chain = load<OneBlock>(stream.chain);
  for_each_batch<K>(stream.key, in, out, bytes,
                    [&]<typename V, int N>(const std::uint8_t* from, V(&x)[N]) ALWAYS_INLINE {
                      const auto current = vectors_at<V>(from);
                      const auto previous = [&](int i) ALWAYS_INLINE {
                        return i == 0 ? shift_in(chain, current(0))
                                      : load<V>(from + i * sizeof(V) - block_bytes);
                      };
                      UNROLLED for (int i = 0; i < N; ++i) x[i] =
                          Chaining == Mode::cbc ? current(i) : previous(i);
                      if constexpr (Chaining == Mode::cbc) {
                        crypt<K, true>(schedule, x, previous);
                      } else {
                        crypt<K, false>(schedule, x, current);
                      }
                      chain = load<OneBlock>(from + sizeof x - block_bytes);
                    });
  store(stream.chain, chain);
  if (Chaining == Mode::cfb && bytes % block_bytes != 0) {
    finish_part(encrypt_block<K>(schedule, chain), in, out, bytes % block_bytes);
  }
}

// In the serial modes only the rounds lie on the critical path: what the next block needs is added
// along with the last round key, and taken off again for the output.
template <typename K>
void cbc_encrypt(Stream& stream, const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) {
  const Schedule schedule = stream.key.data;
  if constexpr (requires { K::template encrypt_cbc<10>; }) {
    if (schedule.rounds == 10) return K::template encrypt_cbc<10>(stream, in, out, bytes);
    if (schedule.rounds == 12) return K::template encrypt_cbc<12>(stream, in, out, bytes);
    return K::template encrypt_cbc<14>(stream, in, out, bytes);
  }
  const auto whitening = K::template whitening<OneBlock>(schedule);
  OneBlock x[] = {load<OneBlock>(stream.chain) ^ opaque(load<OneBlock>(in) ^ whitening)};
  for (std::size_t at = block_bytes; at < bytes; at += block_bytes) {
    const OneBlock next = load<OneBlock>(in + at) ^ whitening;
    K::template rounds<false>(schedule, x, [&](int) ALWAYS_INLINE { return next; });
    store(out + at - block_bytes, x[0] ^ next);
  }
  K::template rounds<false>(schedule, x, [](int) ALWAYS_INLINE { return OneBlock{}; });
  store(stream.chain, x[0]);
  store(out + bytes - block_bytes, x[0]);
}

// CFB encryption feeds the ciphertext back; OFB, the keystream.
template <typename K, Mode Feedback>
void feedback(Stream& stream, const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) {
  const Schedule schedule = stream.key.data;
  const auto whitening = K::template whitening<OneBlock>(schedule);
  OneBlock x[] = {load<OneBlock>(stream.chain) ^ whitening};
  for (; bytes >= block_bytes; bytes -= block_bytes, in += block_bytes, out += block_bytes) {
    const OneBlock text = load<OneBlock>(in) ^ whitening;
    K::template rounds<false>(
        schedule, x, [&](int) ALWAYS_INLINE { return Feedback == Mode::cfb ? text : whitening; });
    store(out, x[0] ^ (Feedback == Mode::cfb ? whitening : text));
  }
  store(stream.chain, x[0] ^ whitening);
  if (bytes > 0) finish_part(encrypt_block<K>(schedule, x[0] ^ whitening), in, out, bytes);
}

}  // namespace
}  // namespace aesbench::native
