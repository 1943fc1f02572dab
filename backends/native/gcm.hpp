#pragma once

#include "native/ctr.hpp"
#include "native/ghash.hpp"
#include "native/lanes.hpp"
#include "native/message.hpp"

namespace aesbench::native {
namespace {

ALWAYS_INLINE inline OneBlock lengths_block(std::uint64_t first_bytes, std::uint64_t second_bytes) {
  return OneBlock{8 * second_bytes, 8 * first_bytes};  // with its bytes reversed
}

// With its bytes reversed.
template <typename K>
ALWAYS_INLINE inline OneBlock first_counter(const HashKey& key, const std::uint8_t* iv,
                                            std::size_t bytes) {
  if (__builtin_expect(bytes != usual_gcm_iv_bytes, false)) {
    return times_power<K>(key, hash_of<K>(key, iv, bytes) ^ lengths_block(0, bytes));
  }
  return reverse_bytes(OneBlock{load<std::uint64_t>(iv), load<std::uint32_t>(iv + 8) | 1ULL << 56});
}

// One or more whole batches. GHASH runs between the rounds of AES, so both kinds of unit stay busy.
// When encrypting it is a batch behind, since it needs the output, and the last is left to the
// tail.
template <typename K, bool Decrypting>
[[gnu::noinline]] OneBlock gcm_batches(const Key& key, OneBlock counter, OneBlock hash,
                                       const std::uint8_t* in, std::uint8_t* out, std::size_t bytes,
                                       bool counter_is_secret) {
  using V = Blocks<K::lanes>;
  LongHash<K> sum(key.hash, hash, bytes / batch_bytes_of<K> - (Decrypting ? 0 : 1));
  Keystream<K, std::uint32_t> keystream(key, counter, bytes, counter_is_secret);
  const auto apply_and_hash = [&](const std::uint8_t* from, V(&x)[K::batch],
                                  auto reversed) ALWAYS_INLINE {
    keystream.apply(x, vectors_at<V>(from),
                    [&](int step) ALWAYS_INLINE { sum.step(step, reversed); });
    sum.end_batch();
  };
  if constexpr (Decrypting) {
    for_each_whole_batch<K>(key, in, out, bytes,
                            [&](const std::uint8_t* from, V(&x)[K::batch])
                                ALWAYS_INLINE { apply_and_hash(from, x, reversed_at<V>(from)); });
    return sum.result();
  } else {
    V behind[K::batch];
    const auto reversed = [&](int i) ALWAYS_INLINE { return behind[i]; };
    const auto keep = [&](const V(&x)[K::batch]) ALWAYS_INLINE {
      UNROLLED for (int i = 0; i < K::batch; ++i) behind[i] = reverse_bytes(x[i]);
    };
    const auto first_step = [&](const std::uint8_t* from, V(&x)[K::batch]) ALWAYS_INLINE {
      keystream.apply(x, vectors_at<V>(from));
      keep(x);
    };
    run_batch<V, K::batch>(in, out, first_step);
    for_each_whole_batch<K>(key, in, out, bytes - batch_bytes_of<K>,
                            [&](const std::uint8_t* from, V(&x)[K::batch]) ALWAYS_INLINE {
                              apply_and_hash(from, x, reversed);
                              keep(x);
                            });
    return sum.result();
  }
}

// What comes before a tail's text in the hash, with its bytes reversed.
struct Opening {
  OneBlock block;
  bool is_hash;  // of all that went before; otherwise it is the one block of additional data
};

// A message whose text is done. Its tag is a long chain of steps that each wait for the last, so a
// burst takes several messages' together.
template <typename K>
struct Untagged {
  Product<Blocks<K::lanes>> sum;
  OneBlock tag_mask;
};

// The end of a message, which for a short packet is all of it. Its text and its tag's mask share
// one run of AES, and its hash will need only one reduction.
template <typename K, bool Decrypting>
ALWAYS_INLINE inline void gcm_tail(const Key& key, OneBlock first, std::size_t done,
                                   Opening opening, const Message& message, Untagged<K>& untagged) {
  using V = Blocks<K::lanes>;
  const Schedule schedule = key.data;
  const std::uint8_t* const in = message.in + done;
  std::uint8_t* const out = message.out + done;
  const Tail<K> tail(message.bytes - done);
  const std::size_t blocks = (message.bytes - done + block_bytes - 1) / block_bytes;
  const OneBlock counter = count_up<std::uint32_t>(first, OneBlock{done / block_bytes + 1, 0});

  HashSum<K, V> sum(key.hash, blocks + 1);
  const V last_in = load_part<V>(in + tail.whole_bytes, tail.last_bytes);
  const bool is_behind = !Decrypting && done > 0;
  BatchHash<K> behind(key.hash, opening.block);
  const auto catch_up = [&](int step) ALWAYS_INLINE {
    if (is_behind) behind.step(step, reversed_at<V>(out - batch_bytes_of<K>));
  };
  V last_out;
  OneBlock tag_mask;
  tail.unrolled([&]<int N>() ALWAYS_INLINE {
    V x[N + 2];
    UNROLLED for (int i = 0; i <= N; ++i) x[i] = counter_blocks<std::uint32_t, V>(counter, i);
    x[N + 1] = reverse_bytes(broadcast<V>(first));
    const auto text = [&](int i) ALWAYS_INLINE {
      return i < N ? vectors_at<V>(in)(i) : i == N ? last_in : V{};
    };
    if constexpr (Decrypting) {
      crypt<K, false>(schedule, x, text, [&](int step) ALWAYS_INLINE {
        sum.template add_step<N>(step, reversed_at<V>(in));
      });
    } else {
      crypt<K, false>(schedule, x, text, catch_up);
      if (is_behind) opening.block = behind.result();
      UNROLLED for (int step = 0; step < N; ++step) {
        sum.template add_step<N>(step, [&](int i) ALWAYS_INLINE { return reverse_bytes(x[i]); });
      }
    }
    UNROLLED for (int i = 0; i < N; ++i) store(out + i * sizeof(V), x[i]);
    last_out = x[N];
    tag_mask = lane<0>(x[N + 1]);
  });
  store_part(out + tail.whole_bytes, last_out, tail.last_bytes);
  sum.add(tail.whole_bytes,
          reverse_bytes(Decrypting ? last_in : keep_first(last_out, tail.last_bytes)));
  sum.add_ends(key.hash, opening.block, blocks + (opening.is_hash ? 1 : 2),
               lengths_block(message.additional_data.size(), message.bytes));
  untagged = {sum.unreduced(), tag_mask};
}

template <typename K, bool Decrypting>
[[gnu::noinline]] void gcm_text(const Key& key, const Message& message, Untagged<K>& untagged) {
  const OneBlock first = first_counter<K>(key.hash, message.iv.data(), message.iv.size());
  const std::size_t extra_bytes = message.additional_data.size();
  Opening opening =
      extra_bytes > block_bytes
          ? Opening{hash_of<K>(key.hash, message.additional_data.data(), extra_bytes), true}
          : Opening{reverse_bytes(extra_block(message)), extra_bytes == 0};
  std::size_t done = 0;
  if (message.bytes > batch_bytes_of<K>) {
    done = (message.bytes - 1) / batch_bytes_of<K> * batch_bytes_of<K>;
    const OneBlock hash = opening.is_hash ? opening.block : times_power<K>(key.hash, opening.block);
    const OneBlock counter = count_up<std::uint32_t>(first, OneBlock{1, 0});
    // A counter that was hashed from the IV would tell of the hash key.
    const bool is_secret = message.iv.size() != usual_gcm_iv_bytes;
    opening = {
        gcm_batches<K, Decrypting>(key, counter, hash, message.in, message.out, done, is_secret),
        true};
  }
  gcm_tail<K, Decrypting>(key, first, done, opening, message, untagged);
}

template <typename K>
ALWAYS_INLINE inline OneBlock tag_of(const Untagged<K>& message) {
  return reverse_bytes(xor_of_lanes(reduce_lanes<K>(message.sum))) ^ message.tag_mask;
}

// The same for K::lanes messages, in a lane each.
template <typename K>
ALWAYS_INLINE inline Blocks<K::lanes> tags_of(const Untagged<K>* messages) {
  using V = Blocks<K::lanes>;
  const Product<V> sums = sums_of_lanes<V>([&](int i) ALWAYS_INLINE { return messages[i].sum; });
  return reverse_bytes(reduce_lanes<K>(sums)) ^
         gather<V>([&](int i) ALWAYS_INLINE { return bytes_of(messages[i].tag_mask); });
}

}  // namespace
}  // namespace aesbench::native
