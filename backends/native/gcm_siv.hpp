// GCM-SIV (RFC 8452). The tag is a hash of the plaintext, and also the first counter. Each step
// waits for the one before, so a burst takes several messages through each step together.
#pragma once

#include "native/ctr.hpp"
#include "native/message.hpp"
#include "native/siv_keys.hpp"

namespace aesbench::native {
namespace {

// Vector i of the blocks that count up from `counter`, in its first word.
template <typename V>
ALWAYS_INLINE inline V siv_counters(V counter, int i) {
  return count_up<std::uint32_t>(counter, generate<V>([i](std::size_t word) ALWAYS_INLINE {
                                   return word % 2 == 0 ? i * lanes_of<V> + word / 2 : 0;
                                 }));
}

// How far a message's hash has come.
struct SivHash {
  OneBlock value;
  std::size_t text_bytes;
  bool is_bare;  // `value` is the one block of additional data, and not yet multiplied
};

template <typename K>
ALWAYS_INLINE inline SivHash begin_siv_hash(const HashKey& key, const Message& message) {
  const Bytes& extra = message.additional_data;
  if (extra.size() > block_bytes)
    return {hash_of<K, false>(key, extra.data(), extra.size()), 0, false};
  return {extra_block(message), 0, !extra.empty()};
}

template <typename K>
ALWAYS_INLINE inline OneBlock multiplied(const HashKey& key, const SivHash& hash) {
  return hash.is_bare ? times_power<K>(key, hash.value) : hash.value;
}

// The rest of the plaintext and the lengths. The last batch and those share one reduction.
template <typename K>
ALWAYS_INLINE inline OneBlock finish_siv_hash(const HashKey& key, SivHash hash,
                                              const Message& message,
                                              const std::uint8_t* plaintext) {
  using V = Blocks<K::lanes>;
  const std::uint8_t* text = plaintext + hash.text_bytes;
  std::size_t bytes = message.bytes - hash.text_bytes;
  if (bytes > batch_bytes_of<K>) {
    hash = {multiplied<K>(key, hash), 0, false};
    for (; bytes > batch_bytes_of<K>; bytes -= batch_bytes_of<K>, text += batch_bytes_of<K>) {
      hash.value = hash_batch<K>(key, hash.value, vectors_at<V>(text));
    }
  }
  const std::size_t blocks = (bytes + block_bytes - 1) / block_bytes;
  const Tail<K> tail(bytes);
  HashSum<K, V> sum(key, blocks + 1);
  for (std::size_t at = 0; at < tail.whole_bytes; at += sizeof(V)) sum.add(at, load<V>(text + at));
  sum.add(tail.whole_bytes, load_part<V>(text + tail.whole_bytes, tail.last_bytes));
  const OneBlock lengths = {8 * std::uint64_t{message.additional_data.size()},
                            8 * std::uint64_t{message.bytes}};
  sum.add_ends(key, hash.value, blocks + (hash.is_bare ? 2 : 1), lengths);
  return sum.reduced();
}

template <typename K>
ALWAYS_INLINE inline OneBlock siv_tag(Schedule schedule, OneBlock hash, const Message& message) {
  hash ^= load_part<OneBlock>(message.iv.data(), 12);
  return encrypt_block<K>(schedule, hash & OneBlock{~0ULL, ~0ULL >> 1});
}

// Adds the keystream. With `hash`, it also hashes the plaintext that comes out, a batch behind and
// between the rounds, so that both kinds of unit stay busy.
template <typename K, bool Hashing>
ALWAYS_INLINE inline void siv_text(const Key& key, OneBlock tag, const Message& message,
                                   SivHash* hash) {
  using V = Blocks<K::lanes>;
  const Schedule schedule = key.data;
  const std::uint8_t* in = message.in;
  std::uint8_t* out = message.out;
  V counter = broadcast<V>(tag | OneBlock{0, 1ULL << 63});
  const auto apply = [&](const std::uint8_t* from, V(&x)[K::batch], auto... between) ALWAYS_INLINE {
    UNROLLED for (int i = 0; i < K::batch; ++i) x[i] = siv_counters(counter, i);
    counter = count_up<std::uint32_t>(counter, broadcast<V>(OneBlock{K::batch * K::lanes, 0}));
    crypt<K, false>(schedule, x, vectors_at<V>(from), between...);
  };
  const std::size_t batches = message.bytes / batch_bytes_of<K>;
  if constexpr (!Hashing) {
    for_each_whole_batch<K>(key, in, out, message.bytes, apply);
  } else if (batches > 0) {
    OneBlock value = multiplied<K>(key.hash, *hash);
    run_batch<V, K::batch>(in, out, apply);
    for (std::size_t done = 1; done < batches; ++done) {
      BatchHash<K> batch(key.hash, value);
      const auto behind = vectors_at<V>(out - batch_bytes_of<K>);
      const auto apply_and_hash = [&](const std::uint8_t* from, V(&x)[K::batch]) ALWAYS_INLINE {
        apply(from, x, [&](int step) ALWAYS_INLINE { batch.step(step, behind); });
      };
      run_batch<V, K::batch>(in, out, apply_and_hash);
      value = batch.result();
    }
    *hash = {value, (batches - 1) * batch_bytes_of<K>, false};
  }
  if (const std::size_t rest = message.bytes % batch_bytes_of<K>; rest > 0) {
    keystream_tail<K>(
        schedule, [&](int i) ALWAYS_INLINE { return siv_counters(counter, i); }, in, out, rest);
  }
}

// Up to `Most` messages, each under master_key(i). Gives the tags that they should have.
template <typename K, bool Decrypting, int Most>
class SivGroup {
 public:
  ALWAYS_INLINE void run(std::size_t count, auto message, auto master_key, OneBlock (&tags)[Most]) {
    const Key first = master_key(0);
    const int rounds = first.data.rounds;
    const auto each = [count](auto step) ALWAYS_INLINE {
      for (std::size_t i = 0; i < count; ++i) step(i);
    };
    const auto key_of = [&](std::size_t i) ALWAYS_INLINE {
      return Key{.data = {keys_[i].round_keys, rounds},
                 .tweak = {},
                 .hash = keys_[i].hash_key(),
                 .last_byte_effects = nullptr,
                 .streaming_bytes = first.streaming_bytes};
    };
    each([&](std::size_t i) ALWAYS_INLINE {
      rounds == 10 ? derive_keys<K, 2>(master_key(i).data, message(i), keys_[i])
                   : derive_keys<K, 3>(master_key(i).data, message(i), keys_[i]);
    });
    expand_text_keys<K, Most>(keys_, count, rounds);
    each([&](std::size_t i) ALWAYS_INLINE { make_powers(keys_[i], powers_for(message(i))); });

    SivHash hashes[Most];
    each([&](std::size_t i) ALWAYS_INLINE {
      hashes[i] = begin_siv_hash<K>(key_of(i).hash, message(i));
      if constexpr (Decrypting) {
        siv_text<K, true>(key_of(i), load<OneBlock>(message(i).tag.data()), message(i), &hashes[i]);
      }
    });
    each([&](std::size_t i) ALWAYS_INLINE {
      tags[i] = finish_siv_hash<K>(key_of(i).hash, hashes[i], message(i),
                                   Decrypting ? message(i).out : message(i).in);
    });
    each([&](std::size_t i)
             ALWAYS_INLINE { tags[i] = siv_tag<K>(key_of(i).data, tags[i], message(i)); });
    if constexpr (!Decrypting) {
      each([&](std::size_t i)
               ALWAYS_INLINE { siv_text<K, false>(key_of(i), tags[i], message(i), nullptr); });
    }
  }

 private:
  ALWAYS_INLINE static std::size_t powers_for(const Message& message) {
    const std::size_t extra_bytes = message.additional_data.size();
    return ((message.bytes > extra_bytes ? message.bytes : extra_bytes) + block_bytes - 1) /
               block_bytes +
           2;
  }

  NonceKeys<K> keys_[Most];
};

template <typename K, bool Decrypting>
bool gcm_siv(const Key& key, const Message& message) {
  SivGroup<K, Decrypting, 1> group;
  OneBlock tag[1];
  group.run(
      1, [&](std::size_t) ALWAYS_INLINE -> const Message& { return message; },
      [&](std::size_t) ALWAYS_INLINE { return key; }, tag);
  return settle_tag<Decrypting>(tag[0], message);
}

template <typename K, bool Decrypting>
void gcm_siv_burst(const KeyRow& keys, const Burst& burst) {
  if constexpr (K::in_hardware) {
    constexpr std::size_t together = 8;
    SivGroup<K, Decrypting, together> group;
    for_each_group<Decrypting>(burst, [&](const KeyedMessage* messages,
                                          std::size_t count) ALWAYS_INLINE {
      const KeyedMessage* sorted[most_in_a_group];
      sort_longest_first(messages, count, sorted);
      for (std::size_t first = 0; first < count; first += together) {
        const KeyedMessage* const* some = sorted + first;
        const std::size_t taken = count - first < together ? count - first : together;
        OneBlock tags[together];
        group.run(
            taken, [&](std::size_t i) ALWAYS_INLINE -> const Message& { return some[i]->message; },
            [&](std::size_t i) ALWAYS_INLINE { return key_at(keys, some[i]->key); }, tags);
        for (std::size_t i = 0; i < taken; ++i) {
          if (!settle_tag<Decrypting>(tags[i], some[i]->message)) refuse(burst, *some[i]);
        }
      }
    });
  } else {
    whole_one_by_one<Decrypting, gcm_siv<K, Decrypting>>(keys, burst);
  }
}

}  // namespace
}  // namespace aesbench::native
