// GCM-SIV has new keys for each nonce. Making them is most of a short message's work.
#pragma once

#include "native/ghash.hpp"

namespace aesbench::native {
namespace {

template <typename K>
struct NonceKeys {
  // Enough for a batch and the block on either side of it, in whole vectors.
  static constexpr std::size_t most_powers = (K::batch + (K::lanes == 1 ? 2 : 1)) * K::lanes;

  ALWAYS_INLINE HashKey hash_key() {
    return {powers + most_powers * block_bytes, folded_powers + most_powers * block_bytes,
            most_powers};
  }

  OneBlock hash;
  OneBlock text_key[2];
  alignas(64) std::uint8_t round_keys[15 * K::round_key_bytes];
  alignas(64) std::uint8_t powers[(most_powers + K::lanes) * block_bytes];
  alignas(64) std::uint8_t folded_powers[(most_powers + K::lanes) * block_bytes];
};

// Each key is made of the first halves of two blocks. There are two keys, or three for AES-256.
template <typename K, int Keys>
ALWAYS_INLINE inline void derive_keys(Schedule schedule, const Message& message,
                                      NonceKeys<K>& keys) {
  // A vector of firsts and one of seconds then give a key in each lane.
  using V = Blocks<K::lanes>;
  constexpr int pairs = (Keys + K::lanes - 1) / K::lanes;
  const V nonce = broadcast<V>(shift_bytes<4>(load_part<OneBlock>(message.iv.data(), 12)));
  V x[2 * pairs];
  UNROLLED for (int i = 0; i < 2 * pairs; ++i) {
    x[i] = nonce ^ generate<V>([i](std::size_t word) ALWAYS_INLINE {
             return word % 2 == 0 ? i / 2 * 2 * K::lanes + word + i % 2 : 0;
           });
  }
  crypt<K, false>(schedule, x, [](int) ALWAYS_INLINE { return V{}; });
  UNROLLED for (int key = 0; key < Keys; ++key) {
    const V made = halves_of<false>(x[key / K::lanes * 2], x[key / K::lanes * 2 + 1]);
    const int low = key % K::lanes * 2;
    (key == 0 ? keys.hash : keys.text_key[key - 1]) = OneBlock{made[low], made[low + 1]};
  }
}

constexpr int last_word(int i) { return 12 + i % 4; }
constexpr int last_word_rotated(int i) { return 12 + (i + 1) % 4; }

// FIPS 197's key schedule for a key in each lane of N vectors. keys_of(i) gives those of block i.
template <typename K, int KeyBlocks, typename V, int N>
ALWAYS_INLINE inline void expand_in_lanes(auto keys_of) {
  constexpr int rounds = KeyBlocks == 1 ? 10 : 14;
  V recent[N][KeyBlocks];
  std::uint32_t constant = 1;
  UNROLLED for (int round = 0; round <= rounds; ++round) {
    const bool rotates = round % KeyBlocks == 0;
    UNROLLED for (int i = 0; i < N; ++i) {
      const auto of_lane = [&](int lane) ALWAYS_INLINE -> NonceKeys<K>& {
        return keys_of(i * lanes_of<V> + lane);
      };
      V& key = recent[i][round % KeyBlocks];
      if (round < KeyBlocks) {
        key = gather<V>([&](int lane)
                            ALWAYS_INLINE { return bytes_of(of_lane(lane).text_key[round]); });
      } else {
        // With four equal columns, ShiftRows changes nothing.
        const V last = recent[i][(round - 1) % KeyBlocks];
        const V word = K::shift_and_substitute(rotates ? permute_bytes<last_word_rotated>(last)
                                                       : permute_bytes<last_word>(last));
        key ^= shift_bytes<4>(key);
        key ^= shift_bytes<8>(key);
        key = opaque(V(as<std::uint32_t>(key) ^ (rotates ? constant : 0))) ^ word;
      }
      scatter(key, [&](int lane)
                       ALWAYS_INLINE { return of_lane(lane).round_keys + round * block_bytes; });
    }
    if (round >= KeyBlocks && rotates) constant = constant << 1 ^ (constant >> 7) * 0x11b;
  }
}

// Expands the text keys of up to `Most` messages.
template <typename K, int Most>
ALWAYS_INLINE inline void expand_text_keys(NonceKeys<K>* keys, std::size_t count, int rounds) {
  if constexpr (K::in_hardware) {
    using V = Blocks<(Most < K::lanes ? 1 : K::lanes)>;
    // An idle lane repeats the first key.
    const auto keys_of = [&](std::size_t i)
                             ALWAYS_INLINE -> NonceKeys<K>& { return keys[i < count ? i : 0]; };
    rounds == 10 ? expand_in_lanes<K, 1, V, Most / lanes_of<V>>(keys_of)
                 : expand_in_lanes<K, 2, V, Most / lanes_of<V>>(keys_of);
  } else {
    for (std::size_t i = 0; i < count; ++i) {
      K::template expand<false>({keys[i].round_keys, rounds}, bytes_of(keys[i].text_key[0]));
    }
  }
}

template <typename K, typename V>
ALWAYS_INLINE inline V polyval_product(V one, V other) {
  Products<K, V> product;
  product.add(one, other, fold(other));
  return reduce_lanes<K>(product.sum());
}

// Makes at least so many powers of the hash key, or as many as there is room for.
template <typename K>
ALWAYS_INLINE inline void make_powers(NonceKeys<K>& keys, std::size_t wanted) {
  using V = Blocks<K::lanes>;
  const HashKey table = keys.hash_key();
  const auto keep = [&](std::size_t top_power, V powers) ALWAYS_INLINE {
    store(entry(table.powers, top_power), powers);
    store(entry(table.folded_powers, top_power), fold(powers));
  };
  OneBlock first[K::lanes] = {keys.hash};
  UNROLLED for (int i = 1; i < K::lanes; ++i) first[i] =
      polyval_product<K>(first[i / 2], first[(i - 1) / 2]);
  keep(0, V{});
  keep(K::lanes,
       gather<V>([&](int lane) ALWAYS_INLINE { return bytes_of(first[K::lanes - 1 - lane]); }));

  // Each turn doubles their number, by products that do not wait for each other.
  const std::size_t count = wanted < keys.most_powers ? wanted : keys.most_powers;
  for (std::size_t made = K::lanes; made < count; made *= 2) {
    const V highest = broadcast<V>(load<OneBlock>(entry(table.powers, made)));
    for (std::size_t done = 0; done < made && made + done < count; done += K::lanes) {
      const V lower = load<V>(entry(table.powers, done + K::lanes));
      keep(made + done + K::lanes, polyval_product<K>(lower, highest));
    }
  }
}

}  // namespace
}  // namespace aesbench::native
