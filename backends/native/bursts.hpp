// Each mode over a burst of messages.
#pragma once

#include "native/short_packets.hpp"
#include "native/xts.hpp"

namespace aesbench::native {
namespace {

using Process = void (*)(Stream&, const std::uint8_t*, std::uint8_t*, std::size_t);

// For the modes in which one message keeps the CPU busy.
template <Mode Chaining, Process Run>
bool one_by_one(const KeyRow& keys, const Burst& burst) {
  for (const auto& [message, key] : burst.messages) {
    Stream stream{{}, key_at(keys, key)};
    if constexpr (Chaining != Mode::ecb) {
      const auto iv = load<OneBlock>(message.iv.data());
      store(stream.chain, Chaining == Mode::ctr ? reverse_bytes(iv) : iv);
    }
    Run(stream, message.in, message.out, message.bytes);
  }
  return true;
}

// Its schedule, and the powers that a message of that length reads.
ALWAYS_INLINE inline void prefetch_gcm_key(const Key& key, std::size_t bytes) {
  constexpr std::size_t line_powers = 64 / block_bytes;
  UNROLLED for (std::size_t line = 0; line < 3 * 64; line += 64) prefetch(key.data.keys, line);
  const std::size_t most = bytes < 4 * block_bytes ? 2 * line_powers : HashKey::top_power;
  for (std::size_t power = line_powers; power <= most; power += line_powers) {
    prefetch(key.hash->powers, HashKey::offset_of(power));
    prefetch(key.hash->folded_powers, HashKey::offset_of(power));
  }
}

// Runs a burst's short packets together, and then the others. Each kind has a loop of its own, so
// that a shuffled mix misleads few branches.
template <typename K, bool Decrypting>
class GcmBurst {
 public:
  GcmBurst(const KeyRow& keys, const Burst& burst) : keys_(keys), burst_(burst) {}

  bool run() {
    const std::size_t count = burst_.messages.size();
    for (std::size_t first = 0; first < count; first += group) {
      run_group(&burst_.messages[first], count - first < group ? count - first : group);
    }
    return all_authentic_;
  }

 private:
  using V = Blocks<K::lanes>;
  static constexpr std::size_t group = 64;

  ALWAYS_INLINE void run_group(const KeyedMessage* messages, std::size_t count) {
    // Sets of messages, a bit for each.
    std::uint64_t shorts = 0;
    for (std::size_t i = count; K::in_hardware && i > 0; --i) {
      shorts = shorts << 1 | is_short_packet(messages[i - 1].message);
    }
    std::uint64_t others = ~shorts & ~0ULL >> (group - count);
    if constexpr (K::in_hardware) {
      for (int left = __builtin_popcountll(shorts); left >= K::lanes; left -= K::lanes) {
        const KeyedMessage* packets[K::lanes];
        UNROLLED for (int p = 0; p < K::lanes; ++p) packets[p] = messages + take_first(shorts);
        prefetch_keys(messages, shorts, K::lanes);
        run_short_packets(packets);
      }
    }
    run_others(messages, others | shorts);
  }

  ALWAYS_INLINE void run_others(const KeyedMessage* messages, std::uint64_t set) {
    // Enough for two chains of tags to overlap.
    constexpr int most = 2 * K::lanes;
    while (set != 0) {
      const KeyedMessage* taken[most];
      Untagged<K> untagged[most];
      int count = 0;
      for (; count < most && set != 0; ++count) {
        const KeyedMessage& keyed = *(taken[count] = messages + take_first(set));
        prefetch_keys(messages, set, 1);
        gcm_text<K, Decrypting>(key_at(keys_, keyed.key), keyed.message, untagged[count]);
      }
      // Idle lanes repeat the last message.
      for (int i = count; i % K::lanes != 0; ++i) untagged[i] = untagged[count - 1];
      alignas(sizeof(V)) std::uint8_t tags[most * block_bytes];
      for (int i = 0; i < count; i += K::lanes)
        store(tags + i * block_bytes, tags_of(untagged + i));
      for (int i = 0; i < count; ++i) {
        settle(*taken[i],
               settle_tag<Decrypting>(load<OneBlock>(tags + i * block_bytes), taken[i]->message));
      }
    }
  }

  ALWAYS_INLINE static int take_first(std::uint64_t& set) {
    const int first = __builtin_ctzll(set);
    set &= set - 1;
    return first;
  }

  ALWAYS_INLINE void prefetch_keys(const KeyedMessage* messages, std::uint64_t set,
                                   int most) const {
    if (keys_.count == 1) return;
    for (; most > 0 && set != 0; --most) {
      const KeyedMessage& keyed = messages[take_first(set)];
      prefetch_gcm_key(key_at(keys_, keyed.key), keyed.message.bytes);
    }
  }

  ALWAYS_INLINE void run_short_packets(const KeyedMessage* const* packets) {
    const V tags = short_packets<K, Decrypting>(keys_, packets);
    const auto place = [&](int p) ALWAYS_INLINE { return packets[p]->message.tag.data(); };
    if constexpr (Decrypting) {
      const V differences = tags ^ gather<V>(place);
      const V either_half = differences | swap_halves(differences);
      UNROLLED for (int p = 0; p < K::lanes; ++p) settle(*packets[p], either_half[2 * p] == 0);
    } else {
      scatter(tags, place);
    }
  }

  ALWAYS_INLINE void settle(const KeyedMessage& keyed, bool authentic) {
    if constexpr (Decrypting) {
      burst_.authentic[&keyed - burst_.messages.data()] = authentic;
      if (__builtin_expect(authentic, true)) return;
      all_authentic_ = false;
      if (keyed.message.bytes > 0) std::memset(keyed.message.out, 0, keyed.message.bytes);
    }
  }

  const KeyRow keys_;
  const Burst burst_;
  bool all_authentic_ = true;
};

template <typename K, bool Decrypting>
bool gcm_burst(const KeyRow& keys, const Burst& burst) {
  return GcmBurst<K, Decrypting>(keys, burst).run();
}

// Up to a batch of messages' tweaks. Under one key they are one run of AES.
template <typename K>
[[gnu::noinline]] void encrypt_tweaks(const KeyRow& keys, const KeyedMessage* messages,
                                      std::size_t count, std::uint8_t* tweaks) {
  using V = Blocks<K::lanes>;
  bool one_key = count > 1;
  for (std::size_t i = 1; keys.count > 1 && i < count; ++i)
    one_key &= messages[i].key == messages[0].key;
  if (!one_key) {
    for (std::size_t i = 0; i < count; ++i) {
      const auto iv = load<OneBlock>(messages[i].message.iv.data());
      store(tweaks + i * block_bytes, encrypt_block<K>(key_at(keys, messages[i].key).tweak, iv));
    }
    return;
  }
  const Schedule schedule = key_at(keys, messages[0].key).tweak;
  Tail<K>(count * block_bytes).unrolled([&]<int N>() ALWAYS_INLINE {
    V x[N + 1];
    UNROLLED for (int i = 0; i <= N; ++i) {
      x[i] = gather<V>([&](int lane) ALWAYS_INLINE {
        const std::size_t which = i * K::lanes + lane;
        return messages[i < N || which < count ? which : 0].message.iv.data();
      });
    }
    crypt<K, false>(schedule, x, [](int) ALWAYS_INLINE { return V{}; });
    UNROLLED for (int i = 0; i <= N; ++i) store(tweaks + i * sizeof(V), x[i]);
  });
}

template <typename K, bool Inverse>
bool xts_burst(const KeyRow& keys, const Burst& burst) {
  constexpr std::size_t group = K::batch * K::lanes;
  alignas(64) std::uint8_t tweaks[group * block_bytes];
  for (std::size_t first = 0; first < burst.messages.size(); first += group) {
    const KeyedMessage* const messages = &burst.messages[first];
    const std::size_t left = burst.messages.size() - first;
    const std::size_t count = left < group ? left : group;
    encrypt_tweaks<K>(keys, messages, count, tweaks);
    for (std::size_t i = 0; i < count; ++i) {
      const Message& message = messages[i].message;
      xts_unit<K, Inverse>(key_at(keys, messages[i].key), load<OneBlock>(tweaks + i * block_bytes),
                           message.in, message.out, message.bytes);
    }
  }
  return true;
}

}  // namespace
}  // namespace aesbench::native
