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

// Up to `Most` messages. Each step is a loop over them, whose turns a CPU can overlap.
template <typename K, bool Decrypting, int Most>
class SivGroup {
 public:
  // Its arrays are written before they are read, and clearing them would cost a short message
  // dearly.
  ALWAYS_INLINE explicit SivGroup(const Key& any_key)
      : rounds_(any_key.data.rounds), streaming_bytes_(any_key.streaming_bytes) {}

  ALWAYS_INLINE void add(Schedule master_key, const Message& message) {
    rounds_ == 10 ? derive_keys<K, 2>(master_key, message, keys_[count_])
                  : derive_keys<K, 3>(master_key, message, keys_[count_]);
    messages_[count_++] = &message;
  }

  // Runs their texts, and gives the tags that they should have. The group is then empty again.
  ALWAYS_INLINE void run(OneBlock (&tags)[Most]) {
    const std::size_t count = count_;
    count_ = 0;
    expand_text_keys<K, Most>(keys_, count, rounds_);
    for (std::size_t i = 0; i < count; ++i) make_powers(keys_[i], powers_for(*messages_[i]));

    SivHash hashes[Most];
    for (std::size_t i = 0; i < count; ++i) {
      const Message& message = *messages_[i];
      hashes[i] = begin_siv_hash<K>(key(i).hash, message);
      if constexpr (Decrypting) {
        siv_text<K, true>(key(i), load<OneBlock>(message.tag.data()), message, &hashes[i]);
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      const Message& message = *messages_[i];
      const std::uint8_t* const plaintext = Decrypting ? message.out : message.in;
      tags[i] = finish_siv_hash<K>(key(i).hash, hashes[i], message, plaintext);
    }
    for (std::size_t i = 0; i < count; ++i)
      tags[i] = siv_tag<K>(key(i).data, tags[i], *messages_[i]);
    if constexpr (!Decrypting) {
      for (std::size_t i = 0; i < count; ++i)
        siv_text<K, false>(key(i), tags[i], *messages_[i], nullptr);
    }
  }

 private:
  ALWAYS_INLINE static std::size_t powers_for(const Message& message) {
    const std::size_t extra_bytes = message.additional_data.size();
    const std::size_t longer = message.bytes > extra_bytes ? message.bytes : extra_bytes;
    return (longer + block_bytes - 1) / block_bytes + 2;
  }

  ALWAYS_INLINE Key key(std::size_t i) {
    return {.data = {keys_[i].round_keys, rounds_},
            .tweak = {},
            .hash = keys_[i].hash_key(),
            .last_byte_effects = nullptr,
            .streaming_bytes = streaming_bytes_};
  }

  int rounds_;
  std::size_t streaming_bytes_;
  std::size_t count_ = 0;
  const Message* messages_[Most];
  NonceKeys<K> keys_[Most];
};

template <typename K, bool Decrypting>
bool gcm_siv(const Key& key, const Message& message) {
  SivGroup<K, Decrypting, 1> group(key);
  group.add(key.data, message);
  OneBlock tag[1] = {};
  group.run(tag);
  return settle_tag<Decrypting>(tag[0], message);
}

template <typename K, bool Decrypting>
void gcm_siv_in_eights(const KeyRow& keys, const Burst& burst, const KeyedMessage* messages,
                       std::size_t count) {
  constexpr std::size_t eight = 8;
  const KeyedMessage* sorted[most_in_a_group];
  sort_longest_first(messages, count, sorted);
  SivGroup<K, Decrypting, eight> group(keys.first);
  for (std::size_t first = 0; first < count; first += eight) {
    const std::size_t end = first + eight < count ? first + eight : count;
    for (std::size_t i = first; i < end; ++i)
      group.add(key_at(keys, sorted[i]->key).data, sorted[i]->message);
    OneBlock tags[eight] = {};
    group.run(tags);
    for (std::size_t i = first; i < end; ++i) {
      if (!settle_tag<Decrypting>(tags[i - first], sorted[i]->message)) refuse(burst, *sorted[i]);
    }
  }
}

template <typename K, bool Decrypting>
void gcm_siv_burst(const KeyRow& keys, const Burst& burst) {
  if constexpr (K::in_hardware) {
    for_each_group<Decrypting>(burst, [&](const KeyedMessage* messages, std::size_t count) {
      gcm_siv_in_eights<K, Decrypting>(keys, burst, messages, count);
    });
  } else {
    whole_one_by_one<Decrypting, gcm_siv<K, Decrypting>>(keys, burst);
  }
}

}  // namespace
}  // namespace aesbench::native
