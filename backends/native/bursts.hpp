// Each mode over a burst of messages.
#pragma once

#include "native/gcm_burst.hpp"
#include "native/xts.hpp"

namespace aesbench::native {
namespace {

using Process = void (*)(Stream&, const std::uint8_t*, std::uint8_t*, std::size_t);

// For the modes in which one message keeps the CPU busy.
template <Mode Chaining, Process Run>
void one_by_one(const KeyRow& keys, const Burst& burst) {
  for (const auto& [message, key] : burst.messages) {
    Stream stream{{}, key_at(keys, key)};
    if constexpr (Chaining != Mode::ecb) {
      const auto iv = load<OneBlock>(message.iv.data());
      store(stream.chain, Chaining == Mode::ctr ? reverse_bytes(iv) : iv);
    }
    Run(stream, message.in, message.out, message.bytes);
  }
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
void xts_burst(const KeyRow& keys, const Burst& burst) {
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
}

}  // namespace
}  // namespace aesbench::native
