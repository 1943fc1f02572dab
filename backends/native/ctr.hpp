#pragma once

#include "native/batches.hpp"

namespace aesbench::native {
namespace {

// The first round treats a counter's last byte apart from the others, so its effect can be tabled.
// The index is the counter, which is public.
template <typename K>
void prepare_keystream(State& state) {
  if constexpr (K::in_hardware) {
    using V = Blocks<K::lanes>;
    const V of_zero = K::first_round(state.data, V{});
    V counters = generate<V>([](std::uint64_t i) { return i % 2 * (i / 2) << 56; });
    for (std::size_t at = 0; at < sizeof state.last_byte_effects; at += sizeof(V)) {
      store(state.last_byte_effects + at, K::first_round(state.data, counters) ^ of_zero);
      counters += broadcast<V>(OneBlock{0, std::uint64_t{K::lanes} << 56});
    }
  }
}

// Encrypts a counter that wraps in its lowest Word. Its bytes are held reversed, for adding.
template <typename K, typename Word>
class Keystream {
  using Wide = Blocks<K::lanes>;

 public:
  ALWAYS_INLINE explicit Keystream(OneBlock counter) : counter_(counter) {}

  // x[i] becomes the next keystream plus text(i).
  template <typename V, int N, typename Text>
  ALWAYS_INLINE void apply(const State& state, V (&x)[N], Text text) {
    constexpr unsigned blocks = N * lanes_of<V>;
    if constexpr (K::in_hardware && N == K::batch) {
      if (__builtin_expect(last_byte_ + blocks <= 256, true)) {
        const auto effects = vectors_at<V>(state.last_byte_effects + last_byte_ * block_bytes);
        UNROLLED for (int i = 0; i < N; ++i) x[i] = other_bytes_ ^ effects(i);
        counter_ = add(counter_, OneBlock{blocks, 0});
        last_byte_ += blocks;
      } else {
        take(x);
        UNROLLED for (int i = 0; i < N; ++i) x[i] = K::first_round(state.data, x[i]);
        last_byte_ = counter_[0] & 0xff;
        other_bytes_ =
            K::first_round(state.data, broadcast<V>(reverse_bytes(counter_ & ~OneBlock{0xff, 0})));
      }
      K::template rounds<false, 1>(state.data, x, text);
    } else {
      take(x);
      crypt<K, false>(state.data, x, text);
    }
  }

  ALWAYS_INLINE OneBlock next_block(const State& state) {
    OneBlock x[1];
    take(x);
    return encrypt_block<K>(state.data, x[0]);
  }

  ALWAYS_INLINE OneBlock counter() const { return counter_; }

 private:
  template <typename V>
  ALWAYS_INLINE static V add(V one, V other) {
    return V(as<Word>(one) + as<Word>(other));
  }

  template <typename V, int N>
  ALWAYS_INLINE void take(V (&x)[N]) {
    const V lane_numbers = generate<V>([](std::size_t i) { return i % 2 == 0 ? i / 2 : 0; });
    V counters = add(broadcast<V>(counter_), lane_numbers);
    UNROLLED for (int i = 0; i < N; ++i) {
      x[i] = reverse_bytes(counters);
      counters = opaque(add(counters, broadcast<V>(OneBlock{lanes_of<V>, 0})));
    }
    counter_ = add(counter_, OneBlock{N * lanes_of<V>, 0});
  }

  OneBlock counter_;
  Wide other_bytes_{};        // the first round of the counter with its last byte zero
  unsigned last_byte_ = 256;  // 256 while other_bytes_ is stale
};

template <typename K>
void ctr_without_carry(State& state, const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) {
  Keystream<K, std::uint64_t> keystream(load<OneBlock>(state.chain));
  for_each_batch<K>(state, in, out, bytes,
                    [&]<typename V, int N>(const std::uint8_t* from, V(&x)[N])
                        ALWAYS_INLINE { keystream.apply(state, x, vectors_at<V>(from)); });
  store(state.chain, keystream.counter());
  if (bytes % block_bytes != 0) {
    finish_part(keystream.next_block(state), in, out, bytes % block_bytes);
  }
}

template <typename K>
[[gnu::noinline]] void ctr_across_carry(State& state, const std::uint8_t* in, std::uint8_t* out,
                                        std::size_t bytes) {
  const auto counter = load<OneBlock>(state.chain);
  const std::size_t before = static_cast<std::size_t>(-counter[0]) * block_bytes;
  ctr_without_carry<K>(state, in, out, before);
  store(state.chain, OneBlock{0, counter[1] + 1});
  if (bytes > before) ctr_without_carry<K>(state, in + before, out + before, bytes - before);
}

template <typename K>
void ctr(State& state, const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) {
  const bool carries = bytes / block_bytes > ~load<std::uint64_t>(state.chain);
  carries ? ctr_across_carry<K>(state, in, out, bytes)
          : ctr_without_carry<K>(state, in, out, bytes);
}

}  // namespace
}  // namespace aesbench::native
