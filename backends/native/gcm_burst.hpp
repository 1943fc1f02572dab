// GCM over a burst. Its messages are sorted into short packets, packets and the rest. Each kind has
// a loop of its own, so that a shuffled mix misleads few branches.
#pragma once

#include "native/lookahead.hpp"
#include "native/short_packets.hpp"
#include "native/three_block_packets.hpp"

namespace aesbench::native {
namespace {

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
  static constexpr int shorts_at_once = K::lanes == 4 ? 4 : 2;

  ALWAYS_INLINE static bool is_short_packet(std::size_t bytes) {
    return K::lanes == 4 ? bytes <= most_short_packet_bytes : has_three_blocks(bytes);
  }

  ALWAYS_INLINE void run_group(const KeyedMessage* messages, std::size_t count) {
    const KeyedMessage *shorts[group], *packets[group], *others[group];
    std::size_t short_count = 0, packet_count = 0, other_count = 0;
    for (const KeyedMessage* keyed = messages; keyed != messages + count; ++keyed) {
      if (!K::in_hardware || !is_packet(keyed->message, most_packet_bytes)) {
        others[other_count++] = keyed;
        continue;
      }
      // Without a branch, since a mix of lengths would mislead one.
      const bool is_short = is_short_packet(keyed->message.bytes);
      shorts[short_count] = packets[packet_count] = keyed;
      short_count += is_short;
      packet_count += !is_short;
    }
    if constexpr (K::in_hardware) {
      while (short_count % shorts_at_once != 0) packets[packet_count++] = shorts[--short_count];
      // The long ones go first, since the CPU's own prefetchers follow those best.
      if (packet_count > 0) {
        keys_.first.hash.top_power == HashKey::many_powers
            ? run_packets<Powers::for_each_block>(packets, packet_count)
            : run_packets<Powers::for_one_run>(packets, packet_count);
      }
      if (short_count > 0) {
        keys_.count == 1 ? run_shorts_under_one_key(shorts, short_count)
                         : run_shorts(shorts, short_count);
      }
    }
    if (other_count > 0) run_others(others, other_count);
  }

  [[gnu::noinline]] void run_shorts_under_one_key(Messages packets, std::size_t count) {
    const LoopSchedule<K> schedule(keys_.first.data);
    const HashKey hash_key = keys_.first.hash;
    for (const Messages end = packets + count; packets != end; packets += shorts_at_once) {
      run_some_shorts<true>(packets, schedule, [&](int) ALWAYS_INLINE { return hash_key; });
    }
  }

  [[gnu::noinline]] void run_shorts(Messages packets, std::size_t count) {
    const KeyRow keys = keys_;
    for (const Messages end = packets + count; packets != end; packets += shorts_at_once) {
      VectorSchedules<shorts_at_once, K::lanes == 4 ? 0 : 4> schedules{
          .keys = {}, .rounds = keys.first.data.rounds};
      HashKey hash_keys[shorts_at_once];
      UNROLLED for (int p = 0; p < shorts_at_once; ++p) {
        const Key key = key_at(keys, packets[p]->key);
        schedules.keys[p] = key.data.keys;
        hash_keys[p] = key.hash;
        if (packets + shorts_at_once == end) continue;
        prefetch_key(key_at(keys, packets[shorts_at_once + p]->key), K::lanes == 4 ? 1 : 2);
      }
      run_some_shorts<false>(packets, schedules, [&](int p) ALWAYS_INLINE { return hash_keys[p]; });
    }
  }

  template <bool OneKey>
  ALWAYS_INLINE void run_some_shorts(Messages packets, const auto& schedules, auto hash_key) {
    const KeyedMessage* some[shorts_at_once];
    UNROLLED for (int p = 0; p < shorts_at_once; ++p) some[p] = packets[p];
    const auto packet = [&](int p) ALWAYS_INLINE -> const Message& { return some[p]->message; };
    if constexpr (K::lanes == 4) {
      constexpr Folding folds = OneKey ? Folding::read : Folding::made;
      settle_whole_tags(some, short_packets<K, Decrypting, folds>(packet, schedules, hash_key));
    } else {
      const auto power = [&](std::uint8_t* HashKey::*table, int n, int set) ALWAYS_INLINE {
        if constexpr (OneKey) return broadcast<V>(load<OneBlock>(entry(hash_key(0).*table, n)));
        const V plain = gather<V>([&](int lane) ALWAYS_INLINE {
          return entry(hash_key(K::lanes * set + lane).powers, n);
        });
        return table == &HashKey::powers ? plain : fold(plain);
      };
      three_block_packets<K, Decrypting>(
          packet, schedules, power,
          [&](int set, V tags) ALWAYS_INLINE { settle_whole_tags(some + K::lanes * set, tags); });
    }
  }

  template <Powers Uses>
  [[gnu::noinline]] void run_packets(Messages packets, std::size_t count) {
    using OnePacket = Packet<K, Decrypting, Uses>;
    constexpr std::size_t lead_bytes = 768;
    Lookahead<Uses == Powers::for_one_run> ahead(keys_, packets, count);
    const auto fetch = [&]() ALWAYS_INLINE { ahead.template fetch<OnePacket::stride_bytes>(); };
    for (std::size_t at = 0; at < lead_bytes; at += OnePacket::stride_bytes) fetch();

    Untagged<K> untagged[group];
    for (std::size_t i = 0; i < count;) {
      const std::uint32_t number = packets[i]->key;
      const Key key = key_at(keys_, number);
      const LoopSchedule<K> schedule(key.data);
      do {
        OnePacket(schedule, key.hash, packets[i]->message).run(untagged[i], fetch);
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
        prefetch_key(key_at(keys_, messages[i + 1]->key), batch_bytes_of<K> / 64);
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
