// GCM on two packets of three blocks at once, where a vector has one or two lanes. That is the
// size of a bare TCP acknowledgement under ESP.
//
// A packet keeps to one lane, so nothing moves between lanes, and every power of the hash key is
// known ahead. A set is as many packets as a vector has lanes.
#pragma once

#include "native/packets.hpp"

namespace aesbench::native {
namespace {

ALWAYS_INLINE inline bool has_three_blocks(std::size_t bytes) {
  return (bytes - 1) / block_bytes == 2;
}

// packet(p) gives a message, and power(table, n, set) the n-th powers of a set's keys, from that
// table of HashKey. take_tags(set, tags) gets their tags.
template <typename K, bool Decrypting>
ALWAYS_INLINE inline void three_block_packets(auto packet, const auto& schedules, auto power,
                                              auto take_tags) {
  using V = Blocks<K::lanes>;
  constexpr int sets = 2 / K::lanes;
  constexpr std::size_t last_at = 2 * block_bytes;
  const auto in_lanes = [&](int set, auto block_of) ALWAYS_INLINE {
    if constexpr (K::lanes == 1) return block_of(packet(set));
    if constexpr (K::lanes == 2)
      return pair_of<V>(block_of(packet(2 * set)), block_of(packet(2 * set + 1)));
  };
  const auto text = [&](int set, int block) ALWAYS_INLINE {
    return in_lanes(set, [&](const Message& message) ALWAYS_INLINE {
      return block < 2 ? load<OneBlock>(message.in + block * block_bytes)
                       : load_end(message.in + message.bytes, message.bytes - last_at);
    });
  };

  // Each set has three vectors of keystream, and one that masks its tags.
  V x[4 * sets], input[4 * sets];
  UNROLLED for (int set = 0; set < sets; ++set) {
    const V nonce = K::template whitening<V>(schedules, 4 * set) ^
                    in_lanes(set, [](const Message& message) ALWAYS_INLINE {
                      return load_part<OneBlock>(message.iv.data(), usual_gcm_iv_bytes);
                    });
    UNROLLED for (int block = 0; block < 4; ++block) {
      const std::uint64_t count = block < 3 ? block + 2 : 1;
      x[4 * set + block] = nonce ^ broadcast<V>(OneBlock{0, count << 56});
    }
  }
  K::template rounds<false>(schedules, x, [&](int i) ALWAYS_INLINE {
    return input[i] = i % 4 < 3 ? text(i / 4, i % 4) : V{};
  });

  UNROLLED for (int set = 0; set < sets; ++set) {
    V* const output = x + 4 * set;
    const V* const hashed = Decrypting ? input + 4 * set : output;
    const V last = Decrypting ? hashed[2]
                              : hashed[2] & in_lanes(set, [](const Message& message) ALWAYS_INLINE {
                                  return keep_first(~OneBlock{}, message.bytes - last_at);
                                });
    const V extra = in_lanes(set, extra_block);
    const V lengths = in_lanes(set, [](const Message& message) ALWAYS_INLINE {
      return lengths_block(message.additional_data.size(), message.bytes);
    });
    const auto plain = [&](int n) ALWAYS_INLINE { return power(&HashKey::powers, n, set); };
    const auto folded = [&](int n) ALWAYS_INLINE { return power(&HashKey::folded_powers, n, set); };
    Products<K, V> sum;
    sum.add_two({reverse_bytes(extra), lengths}, {plain(5), plain(1)}, {folded(5), folded(1)});
    sum.add_two({reverse_bytes(hashed[0]), reverse_bytes(hashed[1])}, {plain(4), plain(3)},
                {folded(4), folded(3)});
    sum.add(reverse_bytes(last), plain(2), folded(2));

    const auto store_lane = [&]<int Lane>() ALWAYS_INLINE {
      std::uint8_t* const out = packet(K::lanes * set + Lane).out;
      const std::size_t bytes = packet(K::lanes * set + Lane).bytes;
      store_end(out + bytes, lane<Lane>(output[2]), bytes - last_at);
      store(out, lane<Lane>(output[0]));
      store(out + block_bytes, lane<Lane>(output[1]));
    };
    store_lane.template operator()<0>();
    if constexpr (K::lanes == 2) store_lane.template operator()<1>();
    take_tags(set, reverse_bytes(reduce_lanes<K>(sum.sum())) ^ output[3]);
  }
}

}  // namespace
}  // namespace aesbench::native
