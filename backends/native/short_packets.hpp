// GCM on several short packets at once, each under its own key.
//
// A packet fills four blocks: the tag's counter and three of keystream for AES, and its additional
// data and three of text for GHASH. As many packets as a vector has lanes are in flight. Their sums
// then move to a lane each, so that they share the lengths' product and the reduction.
#pragma once

#include "native/gcm.hpp"
#include "native/key_row.hpp"

namespace aesbench::native {
namespace {

inline constexpr int slot_blocks = 4;

// Without a branch, since a mix of lengths would mislead one.
ALWAYS_INLINE inline bool is_short_packet(const Message& message) {
  const int fits = static_cast<int>(message.bytes <= (slot_blocks - 1) * block_bytes) &
                   static_cast<int>(message.additional_data.size() <= block_bytes) &
                   static_cast<int>(message.iv.size() == 12) &
                   static_cast<int>(message.tag.size() == block_bytes);
  return fits != 0;
}

// The four blocks of one packet.
template <typename V>
struct Slot {
  static constexpr int vectors = slot_blocks / lanes_of<V>;

  // Of `bytes` of text, those in block i of the slot.
  ALWAYS_INLINE static std::size_t bytes_in_block(std::size_t bytes, int i) {
    const std::size_t before = (i - 1) * block_bytes;
    return i == 0 || bytes <= before      ? 0
           : bytes - before < block_bytes ? bytes - before
                                          : block_bytes;
  }

  // A block of zeros, then the text, then zeros.
  ALWAYS_INLINE static Slot of_text(const std::uint8_t* in, std::size_t bytes) {
    if constexpr (vectors == 1) {
      return {{shift_in(OneBlock{}, load_part<V>(in, bytes))}};
    } else {
      OneBlock blocks[slot_blocks] = {};
      UNROLLED for (int i = 1; i < slot_blocks; ++i) {
        const std::size_t part = bytes_in_block(bytes, i);
        if (part > 0) blocks[i] = load_part<OneBlock>(in + (i - 1) * block_bytes, part);
      }
      if constexpr (vectors == 2) {
        return {{pair_of<V>(blocks[0], blocks[1]), pair_of<V>(blocks[2], blocks[3])}};
      } else {
        return {{blocks[0], blocks[1], blocks[2], blocks[3]}};
      }
    }
  }

  ALWAYS_INLINE void store_text(std::uint8_t* out, std::size_t bytes) const {
    if constexpr (vectors == 1) {
      store_part(out, __builtin_shufflevector(x[0], x[0], 2, 3, 4, 5, 6, 7, 0, 1), bytes);
    } else {
      const auto store_block = [&]<int I>() ALWAYS_INLINE {
        const std::size_t part = bytes_in_block(bytes, I);
        if (part == 0) return;
        store_part(out + (I - 1) * block_bytes, lane<I % lanes_of<V>>(x[I / lanes_of<V>]), part);
      };
      store_block.template operator()<1>();
      store_block.template operator()<2>();
      store_block.template operator()<3>();
    }
  }

  // Vector i, with zeros in the first block and past the text.
  ALWAYS_INLINE V only_text(int i, std::size_t bytes) const {
    const std::size_t end = block_bytes + bytes;
    const std::size_t start = i * sizeof(V);
    const std::size_t kept = end <= start ? 0 : end - start < sizeof(V) ? end - start : sizeof(V);
    const V past_first =
        generate<V>([i](std::size_t word) { return i == 0 && word < 2 ? 0 : ~0ULL; });
    return keep_first(x[i] & past_first, vectors == 1 ? end : kept);
  }

  V x[vectors];
};

// Packets whose text is done.
template <typename V, int Count>
struct ShortSums {
  Product<V> sums[Count];
  V tag_masks[Count];  // in the first lane
  OneBlock lengths[Count];
  const HashKey* hash_keys[Count];
};

// packet(p) gives a message, and key(p) its key.
template <typename K, bool Decrypting, int Count, typename Packet, typename KeyOf>
ALWAYS_INLINE inline auto short_texts(Packet packet, KeyOf key_of) {
  using V = Blocks<K::lanes>;
  constexpr int width = Slot<V>::vectors;
  ShortSums<V, Count> result;

  VectorSchedules<Count * width> schedules{.keys = {}, .rounds = key_of(0).data.rounds};
  Slot<V> input[Count];
  V x[Count * width];
  UNROLLED for (int p = 0; p < Count; ++p) {
    const Message& message = packet(p);
    const Key key = key_of(p);
    result.hash_keys[p] = key.hash;
    input[p] = Slot<V>::of_text(message.in, message.bytes);
    const V nonce = broadcast<V>(load_part<OneBlock>(message.iv.data(), 12));
    UNROLLED for (int i = 0; i < width; ++i) {
      const V counts = generate<V>(
          [i](std::uint64_t word) { return word % 2 * (1 + i * K::lanes + word / 2) << 56; });
      schedules.keys[p * width + i] = key.data.keys;
      x[p * width + i] = nonce ^ counts ^ K::template whitening<V>(key.data);
    }
  }
  K::template rounds<false>(schedules, x,
                            [&](int i) ALWAYS_INLINE { return input[i / width].x[i % width]; });

  UNROLLED for (int p = 0; p < Count; ++p) {
    const Message& message = packet(p);
    const std::size_t bytes = message.bytes;
    const std::size_t extra_bytes = message.additional_data.size();
    // Even under an empty mask, a read through a null pointer is slow.
    const OneBlock extra = extra_bytes == 0
                               ? OneBlock{}
                               : load_part<OneBlock>(message.additional_data.data(), extra_bytes);
    Slot<V> output;
    HashSum<K, V> sum(*result.hash_keys[p], (bytes + block_bytes - 1) / block_bytes + 2);
    UNROLLED for (int i = 0; i < width; ++i) {
      output.x[i] = x[p * width + i];
      const V text = Decrypting ? input[p].x[i] : output.only_text(i, bytes);
      sum.add(i * sizeof(V), reverse_bytes(i == 0 ? text ^ in_first_lane<V>(extra) : text));
    }
    result.sums[p] = sum.unreduced();
    result.tag_masks[p] = output.x[0];
    result.lengths[p] = lengths_block(extra_bytes, bytes);
    output.store_text(message.out, bytes);
  }
  return result;
}

// K::lanes packets. Gives their tags, in a lane each.
template <typename K, bool Decrypting>
ALWAYS_INLINE inline auto short_packets(const KeyRow& keys, const KeyedMessage* const* packets) {
  using V = Blocks<K::lanes>;
  const auto done = short_texts<K, Decrypting, K::lanes>(
      [&](int p) ALWAYS_INLINE -> const Message& { return packets[p]->message; },
      [&](int p) ALWAYS_INLINE { return key_at(keys, packets[p]->key); });
  const V first_powers = gather<V>(
      [&](int p) ALWAYS_INLINE { return done.hash_keys[p]->powers + HashKey::offset_of(1); });
  Products<K, V> ends;
  ends.add(gather<V>([&](int p) ALWAYS_INLINE { return bytes_of(done.lengths[p]); }), first_powers,
           first_powers ^ swap_halves(first_powers));
  const Product<V> total =
      sums_of_lanes<V>([&](int p) ALWAYS_INLINE { return done.sums[p]; }) ^ ends.sum();
  return reverse_bytes(reduce_lanes<K>(total)) ^
         first_lanes<V>([&](int p) ALWAYS_INLINE { return done.tag_masks[p]; });
}

// One packet on its own. Gives its tag.
template <typename K, bool Decrypting>
ALWAYS_INLINE inline OneBlock short_packet(const Key& key, const Message& message) {
  using V = Blocks<K::lanes>;
  const auto done =
      short_texts<K, Decrypting, 1>([&](int) ALWAYS_INLINE -> const Message& { return message; },
                                    [&](int) ALWAYS_INLINE { return key; });
  HashSum<K, V> ends(*key.hash, 1);
  ends.add(0, in_first_lane<V>(done.lengths[0]));
  return reverse_bytes(xor_of_lanes(reduce_lanes<K>(done.sums[0] ^ ends.unreduced()))) ^
         lane<0>(done.tag_masks[0]);
}

// One message of any length.
template <typename K, bool Decrypting>
bool gcm(const Key& key, const Message& message) {
  if constexpr (K::in_hardware) {
    if (is_short_packet(message))
      return settle_tag<Decrypting>(short_packet<K, Decrypting>(key, message), message);
  }
  Untagged<K> untagged;
  gcm_text<K, Decrypting>(key, message, untagged);
  return settle_tag<Decrypting>(tag_of(untagged), message);
}

}  // namespace
}  // namespace aesbench::native
