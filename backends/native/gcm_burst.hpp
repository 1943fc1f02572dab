// GCM over a burst. Its messages are sorted into short packets, packets and the rest. Each kind has
// a loop of its own, so that a shuffled mix misleads few branches.
#pragma once

#include "native/key_row.hpp"
#include "native/short_packets.hpp"

namespace aesbench::native {
namespace {

ALWAYS_INLINE inline void prefetch_schedule(const Key& key) {
  UNROLLED for (std::size_t line = 0; line < 3; ++line) prefetch(key.data.keys, 64 * line);
}

// The first `Lines` cache lines that a text of that length reads. The CPU finds the rest by itself.
// None lies past the table's end, where it would only crowd the cache.
template <std::size_t Lines>
ALWAYS_INLINE inline void prefetch_powers(const std::uint8_t* table, std::size_t bytes) {
  const std::size_t span = bytes + 3 * block_bytes - 1;
  UNROLLED for (std::size_t line = 0; line < Lines; ++line) {
    prefetch(table - span, 64 * line < span ? 64 * line : span - 1);
  }
  prefetch(entry(table, 1), 0);
}

template <typename K, bool Decrypting>
class GcmBurst {
 public:
  GcmBurst(const KeyRow& keys, const Burst& burst) : keys_(keys), burst_(burst) {}

  void run() {
    for_each_group<Decrypting>(burst_, [this](const KeyedMessage* messages, std::size_t count)
                                           ALWAYS_INLINE { run_group(messages, count); });
  }

 private:
  using V = Blocks<K::lanes>;
  using Messages = const KeyedMessage* const*;
  static constexpr std::size_t group = most_in_a_group;
  static constexpr std::size_t most_cached_keys = 64;
  static constexpr bool has_short_packets = K::in_hardware && K::lanes == 4;

  ALWAYS_INLINE void run_group(const KeyedMessage* messages, std::size_t count) {
    const KeyedMessage *shorts[group], *packets[group], *others[group];
    std::size_t short_count = 0, packet_count = 0, other_count = 0;
    const std::size_t longest = K::in_hardware ? longest_packet<K>(keys_.first.hash) : 0;
    for (const KeyedMessage* keyed = messages; keyed != messages + count; ++keyed) {
      if (!is_packet(keyed->message, longest)) {
        others[other_count++] = keyed;
        continue;
      }
      // Without a branch, since a mix of lengths would mislead one.
      const bool is_short = has_short_packets && keyed->message.bytes <= most_short_packet_bytes;
      shorts[short_count] = packets[packet_count] = keyed;
      short_count += is_short;
      packet_count += !is_short;
    }
    if constexpr (has_short_packets) {
      while (short_count % 4 != 0) packets[packet_count++] = shorts[--short_count];
      if (short_count > 0) {
        keys_.count == 1 ? run_shorts_under_one_key(shorts, short_count)
                         : run_shorts(shorts, short_count);
      }
    }
    if constexpr (K::in_hardware) {
      if (packet_count > 0) {
        keys_.count <= most_cached_keys ? run_packets<Folding::read>(packets, packet_count)
                                        : run_packets<Folding::made>(packets, packet_count);
      }
    }
    if (other_count > 0) run_others(others, other_count);
  }

  [[gnu::noinline]] void run_shorts_under_one_key(Messages packets, std::size_t count) {
    const LoopSchedule<K> schedule(keys_.first.data);
    const HashKey hash_key = keys_.first.hash;
    for (const Messages end = packets + count; packets != end; packets += 4) {
      run_four<Folding::read>(packets, schedule, [&](int) ALWAYS_INLINE { return hash_key; });
    }
  }

  [[gnu::noinline]] void run_shorts(Messages packets, std::size_t count) {
    const KeyRow keys = keys_;
    for (const Messages end = packets + count; packets != end; packets += 4) {
      VectorSchedules<4> schedules{.keys = {}, .rounds = keys.first.data.rounds};
      HashKey hash_keys[4];
      UNROLLED for (int p = 0; p < 4; ++p) {
        const Key key = key_at(keys, packets[p]->key);
        schedules.keys[p] = key.data.keys;
        hash_keys[p] = key.hash;
        if (packets + 4 == end) continue;
        const Key next = key_at(keys, packets[4 + p]->key);
        prefetch_schedule(next);
        prefetch_powers<1>(next.hash.powers, most_short_packet_bytes);
        prefetch(next.hash.powers, 0);
      }
      run_four<Folding::made>(packets, schedules,
                              [&](int p) ALWAYS_INLINE { return hash_keys[p]; });
    }
  }

  template <Folding Folds>
  ALWAYS_INLINE void run_four(Messages packets, const auto& schedules, auto hash_key) {
    const KeyedMessage* const four[] = {packets[0], packets[1], packets[2], packets[3]};
    const auto packet = [&](int p) ALWAYS_INLINE -> const Message& { return four[p]->message; };
    settle_whole_tags(four, short_packets<K, Decrypting, Folds>(packet, schedules, hash_key));
  }

  template <Folding Folds>
  [[gnu::noinline]] void run_packets(Messages packets, std::size_t count) {
    Untagged<K> untagged[group];
    for (std::size_t i = 0; i < count;) {
      const std::uint32_t number = packets[i]->key;
      const Key key = key_at(keys_, number);
      const LoopSchedule<K> schedule(key.data);
      do {
        if (Folds == Folding::made && i + 1 < count) {
          const Key next = key_at(keys_, packets[i + 1]->key);
          prefetch_schedule(next);
          prefetch_powers<2 * K::lanes>(next.hash.powers, packets[i + 1]->message.bytes);
        }
        Packet<K, Decrypting, Folds>(schedule, key.hash, packets[i]->message).run(untagged[i]);
      } while (++i < count && packets[i]->key == number);
    }
    std::size_t i = 0;
    for (; i + K::lanes <= count; i += K::lanes)
      settle_whole_tags(packets + i, tags_of(untagged + i));
    for (; i < count; ++i) settle_one(*packets[i], untagged[i]);
  }

  [[gnu::noinline]] void run_others(Messages messages, std::size_t count) {
    Untagged<K> untagged[group];
    for (std::size_t i = 0; i < count; ++i) {
      if (keys_.count > 1 && i + 1 < count) {
        const Key next = key_at(keys_, messages[i + 1]->key);
        const std::size_t bytes = messages[i + 1]->message.bytes;
        const std::size_t hashed = bytes < batch_bytes_of<K> ? bytes : batch_bytes_of<K>;
        prefetch_schedule(next);
        prefetch_powers<2 * K::lanes>(next.hash.powers, hashed);
        prefetch_powers<2 * K::lanes>(next.hash.folded_powers, hashed);
      }
      gcm_text<K, Decrypting>(key_at(keys_, messages[i]->key), messages[i]->message, untagged[i]);
    }
    for (std::size_t i = 0; i < count; ++i) settle_one(*messages[i], untagged[i]);
  }

  // Of K::lanes messages.
  ALWAYS_INLINE void settle_whole_tags(Messages messages, V tags) {
    const auto place = [&](int i) ALWAYS_INLINE { return messages[i]->message.tag.data(); };
    if constexpr (Decrypting) {
      const V differences = tags ^ gather<V>(place);
      if (__builtin_expect(is_zero(differences), true)) return;
      UNROLLED for (int i = 0; i < K::lanes; ++i) {
        if ((differences[2 * i] | differences[2 * i + 1]) != 0) refuse(burst_, *messages[i]);
      }
    } else {
      scatter(tags, place);
    }
  }

  ALWAYS_INLINE void settle_one(const KeyedMessage& keyed, const Untagged<K>& untagged) {
    if (!settle_tag<Decrypting>(tag_of(untagged), keyed.message)) refuse(burst_, keyed);
  }

  const KeyRow& keys_;
  const Burst& burst_;
};

template <typename K, bool Decrypting>
void gcm_burst(const KeyRow& keys, const Burst& burst) {
  GcmBurst<K, Decrypting>(keys, burst).run();
}

}  // namespace
}  // namespace aesbench::native
