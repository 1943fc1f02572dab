#pragma once

#include "native/batches.hpp"

namespace aesbench::native {
namespace {

// The first round treats a counter's last byte apart from the others, so its effect can be tabled.
// The index is the counter, which is public.
template <typename K>
void prepare_keystream(const Key& key) {
  if constexpr (K::in_hardware) {
    if (key.last_byte_effects == nullptr) return;
    using V = Blocks<K::lanes>;
    const V whitening = K::template whitening<V>(key.data);
    const V of_zero = K::first_round(key.data, whitening);
    V counters = generate<V>([](std::uint64_t i) { return i % 2 * (i / 2) << 56; });
    for (std::size_t at = 0; at < last_byte_effects_bytes; at += sizeof(V)) {
      store(key.last_byte_effects + at, K::first_round(key.data, counters ^ whitening) ^ of_zero);
      counters += broadcast<V>(OneBlock{0, std::uint64_t{K::lanes} << 56});
    }
  }
}

// A counter that wraps in its lowest Word. Its bytes are held reversed, for adding.
template <typename Word, typename V>
ALWAYS_INLINE inline V count_up(V counter, V blocks) {
  return V(as<Word>(counter) + as<Word>(blocks));
}

// Vector i of the blocks that count up from `counter`.
template <typename Word, typename V>
ALWAYS_INLINE inline V counter_blocks(OneBlock counter, int i) {
  const V steps = generate<V>([i](std::size_t word) ALWAYS_INLINE {
    return word % 2 == 0 ? i * lanes_of<V> + word / 2 : 0;
  });
  return reverse_bytes(count_up<Word>(broadcast<V>(counter), steps));
}

// Encrypts a counter, a whole batch at a time.
template <typename K, typename Word>
class Keystream {
  using V = Blocks<K::lanes>;
  using Batch = V[K::batch];
  static constexpr unsigned blocks = K::batch * K::lanes;

 public:
  // The short cuts branch on the counter, and look its last byte up. A secret one goes without.
  ALWAYS_INLINE Keystream(const Key& key, OneBlock counter, std::size_t bytes,
                          bool is_secret = false)
      : schedule_(key.data),
        // The table pays from the second batch on.
        effects_(!is_secret && bytes >= 2 * batch_bytes_of<K> ? key.last_byte_effects : nullptr),
        counter_(counter),
        starts_at_two_((counter[0] & (std::uint64_t{is_secret} - 1)) % blocks == 2) {}

  // x[i] becomes the next keystream plus text(i). between(0) to between(batch - 1) are called.
  template <typename Text, typename Between = Idle>
  ALWAYS_INLINE void apply(Batch& x, Text text, Between between = {}) {
    if constexpr (K::in_hardware) {
      take_after_first_round(x);
      K::template rounds<false, 1>(schedule_, x, text, between);
    } else {
      UNROLLED for (int i = 0; i < K::batch; ++i) x[i] = counter_blocks<Word, V>(counter_, i);
      counter_ = count_up<Word>(counter_, OneBlock{blocks, 0});
      crypt<K, false>(schedule_, x, text, between);
    }
  }

 private:
  ALWAYS_INLINE void take_after_first_round(Batch& x) {
    const OneBlock counter = counter_;
    counter_ = count_up<Word>(counter_, OneBlock{blocks, 0});
    if (last_byte_ + blocks <= 256) {
      const auto effects = vectors_at<V>(effects_ + last_byte_ * block_bytes);
      UNROLLED for (int i = 0; i < K::batch; ++i) x[i] = other_bytes_ ^ effects(i);
      last_byte_ += blocks;
      return;
    }
    const V whitening = K::template whitening<V>(schedule_);
    if (starts_at_two_) {
      take_from_two(x, counter, whitening);
    } else {
      UNROLLED for (int i = 0; i < K::batch; ++i) {
        x[i] = counter_blocks<Word, V>(counter, i) ^ whitening;
      }
    }
    UNROLLED for (int i = 0; i < K::batch; ++i) x[i] = K::first_round(schedule_, x[i]);
    if (effects_ == nullptr) return;
    last_byte_ = counter_[0] & 0xff;
    other_bytes_ = K::first_round(
        schedule_, broadcast<V>(reverse_bytes(counter_ & ~OneBlock{0xff, 0})) ^ whitening);
  }

  // GCM's usual counter starts at 2. So until a batch's last two blocks nothing carries out of the
  // low bits, and one exclusive or makes each vector.
  ALWAYS_INLINE static void take_from_two(Batch& x, OneBlock counter, V whitening) {
    const V first = opaque(reverse_bytes(broadcast<V>(counter)) ^ whitening);
    UNROLLED for (int i = 0; i < K::batch; ++i) {
      const V changes = generate<V>([i](std::uint64_t word) ALWAYS_INLINE {
        return word % 2 * ((2 + i * K::lanes + word / 2) ^ 2) << 56;
      });
      const bool carries = 2 + (i + 1) * K::lanes > static_cast<int>(blocks);
      x[i] = carries ? counter_blocks<Word, V>(counter, i) ^ whitening : first ^ changes;
    }
  }

  Schedule schedule_;
  const std::uint8_t* effects_;
  OneBlock counter_;
  bool starts_at_two_;
  V other_bytes_{};           // the first round of the counter with its last byte zero
  unsigned last_byte_ = 256;  // 256 while other_bytes_ is stale
};

template <typename K>
[[gnu::noinline]] void ctr_batches(const Key& key, OneBlock counter, const std::uint8_t* in,
                                   std::uint8_t* out, std::size_t bytes) {
  using V = Blocks<K::lanes>;
  Keystream<K, std::uint64_t> keystream(key, counter, bytes);
  for_each_whole_batch<K>(key, in, out, bytes,
                          [&](const std::uint8_t* from, V(&x)[K::batch])
                              ALWAYS_INLINE { keystream.apply(x, vectors_at<V>(from)); });
}

// The end of a message, of up to a batch. counters(i) gives vector i of the blocks to encrypt.
template <typename K>
ALWAYS_INLINE inline void keystream_tail(Schedule schedule, auto counters, const std::uint8_t* in,
                                         std::uint8_t* out, std::size_t bytes) {
  using V = Blocks<K::lanes>;
  const Tail<K> tail(bytes);
  V last = load_part<V>(in + tail.whole_bytes, tail.last_bytes);
  tail.unrolled([&]<int N>() ALWAYS_INLINE {
    V x[N + 1];
    UNROLLED for (int i = 0; i <= N; ++i) x[i] = counters(i);
    crypt<K, false>(schedule, x,
                    [&](int i) ALWAYS_INLINE { return i < N ? vectors_at<V>(in)(i) : last; });
    UNROLLED for (int i = 0; i < N; ++i) store(out + i * sizeof(V), x[i]);
    last = x[N];
  });
  store_part(out + tail.whole_bytes, last, tail.last_bytes);
}

template <typename K>
void ctr_without_carry(Stream& stream, const std::uint8_t* in, std::uint8_t* out,
                       std::size_t bytes) {
  const auto counter = load<OneBlock>(stream.chain);
  store(stream.chain, counter + OneBlock{bytes / block_bytes, 0});
  if (bytes == block_bytes) {
    return store(out,
                 encrypt_block<K>(stream.key.data, reverse_bytes(counter)) ^ load<OneBlock>(in));
  }
  if (K::in_hardware && bytes == 2 * block_bytes) {
    OneBlock x[] = {reverse_bytes(counter), counter_blocks<std::uint64_t, OneBlock>(counter, 1)};
    crypt<K, false>(stream.key.data, x, vectors_at<OneBlock>(in));
    store(out, x[0]);
    return store(out + block_bytes, x[1]);
  }
  const std::size_t rest = bytes % batch_bytes_of<K>;
  const std::size_t done = bytes - rest;
  if (rest > 0) {
    const OneBlock last = counter + OneBlock{done / block_bytes, 0};
    const auto counters = [&](int i) ALWAYS_INLINE {
      return counter_blocks<std::uint64_t, Blocks<K::lanes>>(last, i);
    };
    keystream_tail<K>(stream.key.data, counters, in + done, out + done, rest);
  }
  if (done > 0) ctr_batches<K>(stream.key, counter, in, out, done);
}

template <typename K>
[[gnu::noinline]] void ctr_across_carry(Stream& stream, const std::uint8_t* in, std::uint8_t* out,
                                        std::size_t bytes) {
  const auto counter = load<OneBlock>(stream.chain);
  const std::size_t before = static_cast<std::size_t>(-counter[0]) * block_bytes;
  ctr_without_carry<K>(stream, in, out, before);
  store(stream.chain, OneBlock{0, counter[1] + 1});
  if (bytes > before) ctr_without_carry<K>(stream, in + before, out + before, bytes - before);
}

template <typename K>
void ctr(Stream& stream, const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) {
  const bool carries = bytes / block_bytes > ~load<std::uint64_t>(stream.chain);
  carries ? ctr_across_carry<K>(stream, in, out, bytes)
          : ctr_without_carry<K>(stream, in, out, bytes);
}

}  // namespace
}  // namespace aesbench::native
