// GCM on four short packets at once, where a vector has four lanes.
//
// A packet fills one vector: three blocks of keystream and the tag's counter for AES, and its
// additional data and three blocks of text for GHASH. The sums then move to a lane each, so that
// the packets share the lengths' product and the reduction.
#pragma once

#include "native/packets.hpp"

namespace aesbench::native {
namespace {

inline constexpr std::size_t most_short_packet_bytes = 3 * block_bytes;

// packet(p) gives a message, and hash_key(p) its powers. Gives their tags, in a lane each.
template <typename K, bool Decrypting, Folding Folds>
ALWAYS_INLINE inline Blocks<4> short_packets(auto packet, const auto& schedules, auto hash_key) {
  using V = Blocks<4>;
  constexpr V counters = {0, 2ULL << 56, 0, 3ULL << 56, 0, 4ULL << 56, 0, 1ULL << 56};
  std::size_t bytes[4];
  V input[4], x[4];
  UNROLLED for (int p = 0; p < 4; ++p) {
    bytes[p] = packet(p).bytes;
    input[p] = load_part<V>(packet(p).in, bytes[p]);
    x[p] = whitened_nonce<K>(packet(p), schedules, p) ^ counters;
  }
  K::template rounds<false>(schedules, x, [&](int p) ALWAYS_INLINE { return input[p]; });

  Product<V> sums[4];
  std::uint64_t lengths = 0;  // a byte for each half of each packet's last block
  UNROLLED for (int p = 0; p < 4; ++p) {
    const V text = Decrypting ? input[p] : keep_first(x[p], bytes[p]);
    HashSum<K, V, Folds> sum(hash_key(p), (bytes[p] + block_bytes - 1) / block_bytes + 2);
    sum.add(0, reverse_bytes(shift_in(extra_block(packet(p)), text)));
    sums[p] = sum.unreduced();
    lengths |= std::uint64_t{bytes[p] | packet(p).additional_data.size() << 8} << 16 * p;
    store_part(packet(p).out, x[p], bytes[p]);
  }

  const V length_blocks = ((V{} + lengths) >> V{0, 8, 16, 24, 32, 40, 48, 56} & 0xff) << 3;
  const V first_powers =
      gather<V>([&](int p) ALWAYS_INLINE { return entry(hash_key(p).powers, 1); });
  Products<K, V> ends;
  ends.add(length_blocks, first_powers, fold(first_powers));
  const Product<V> total =
      sums_of_lanes<V>([&](int p) ALWAYS_INLINE { return sums[p]; }) ^ ends.sum();
  return reverse_bytes(reduce_lanes<K>(total)) ^
         last_lanes<V>([&](int p) ALWAYS_INLINE { return x[p]; });
}

}  // namespace
}  // namespace aesbench::native
