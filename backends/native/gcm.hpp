// GHASH is computed as POLYVAL (RFC 8452, appendix A) on byte-reversed blocks, which needs no bit
// reversal. A batch takes three multiplications a vector (Karatsuba) and one reduction.
#pragma once

#include "native/ctr.hpp"

namespace aesbench::native {
namespace {

inline constexpr std::uint64_t polyval_modulus = 0xc2ULL << 56;

template <typename K, typename V>
class ProductSum {
 public:
  ALWAYS_INLINE void add(V value, V factor, V folded_factor) {
    low_ = opaque(low_ ^ K::template multiply<false>(value, factor));
    high_ = opaque(high_ ^ K::template multiply<true>(value, factor));
    middle_ =
        opaque(middle_ ^ K::template multiply<false>(value ^ swap_halves(value), folded_factor));
  }

  ALWAYS_INLINE OneBlock reduced() const {
    const auto fold = [](V value) ALWAYS_INLINE {
      return swap_halves(value) ^
             K::template multiply<false>(value, broadcast<V>(OneBlock{polyval_modulus, 0}));
    };
    return xor_of_lanes(high_ ^ fold(middle_ ^ low_ ^ high_ ^ fold(low_)));
  }

 private:
  V low_{}, middle_{}, high_{};
};

template <typename K>
void prepare_ghash(State& state) {
  OneBlock key = reverse_bytes(encrypt_block<K>(state.data, OneBlock{}));
  const std::uint64_t overflow = -(key[1] >> 63);
  key = OneBlock{key[0] << 1 ^ (overflow & 1),
                 (key[1] << 1 | key[0] >> 63) ^ (overflow & polyval_modulus)};
  const auto at = [](int power) { return (max_batch_blocks - power) * block_bytes; };
  for (int power = 1; power <= K::batch * K::lanes; ++power) {
    if (power > 1) {
      // From two halves rather than from the last power, so that the products overlap.
      ProductSum<K, OneBlock> product;
      product.add(load<OneBlock>(state.powers + at(power - power / 2)),
                  load<OneBlock>(state.powers + at(power / 2)),
                  load<OneBlock>(state.folded_powers + at(power / 2)));
      key = product.reduced();
    }
    store(state.powers + at(power), key);
    store(state.folded_powers + at(power), key ^ swap_halves(key));
  }
}

// The hash after N more vectors, text(0) to text(N - 1).
template <typename K, typename V, int N, typename Text>
ALWAYS_INLINE inline OneBlock absorb(const State& state, OneBlock hash, Text text) {
  constexpr std::size_t first = max_batch_blocks * block_bytes - N * sizeof(V);
  ProductSum<K, V> sum;
  // The vector that waits for the last hash goes last.
  UNROLLED for (int i = N - 1; i >= 0; --i) {
    sum.add(reverse_bytes(text(i)) ^ (i == 0 ? shift_in(hash, V{}) : V{}),
            vectors_at<V>(state.powers + first)(i), vectors_at<V>(state.folded_powers + first)(i));
  }
  return sum.reduced();
}

template <typename K>
ALWAYS_INLINE inline OneBlock absorb_block(const State& state, OneBlock hash, OneBlock block) {
  return absorb<K, OneBlock, 1>(state, hash, [&](int) ALWAYS_INLINE { return block; });
}

template <typename K>
[[gnu::noinline]] OneBlock hash_of(const State& state, const std::uint8_t* data,
                                   std::size_t bytes) {
  using V = Blocks<K::lanes>;
  constexpr std::size_t batch_bytes = K::batch * sizeof(V);
  OneBlock hash{};
  for (; bytes >= batch_bytes; bytes -= batch_bytes, data += batch_bytes) {
    hash = absorb<K, V, K::batch>(state, hash, vectors_at<V>(data));
  }
  for (; bytes >= block_bytes; bytes -= block_bytes, data += block_bytes) {
    hash = absorb_block<K>(state, hash, load<OneBlock>(data));
  }
  return bytes == 0 ? hash : absorb_block<K>(state, hash, load_part(data, bytes));
}

template <typename K>
ALWAYS_INLINE inline OneBlock absorb_lengths(const State& state, OneBlock hash, std::uint64_t first,
                                             std::uint64_t second) {
  return absorb_block<K>(state, hash, reverse_bytes(OneBlock{8 * second, 8 * first}));
}

// With its bytes reversed.
template <typename K>
ALWAYS_INLINE inline OneBlock first_counter(const State& state, const std::uint8_t* iv,
                                            std::size_t bytes) {
  if (bytes != 12) return absorb_lengths<K>(state, hash_of<K>(state, iv, bytes), 0, bytes);
  return reverse_bytes(OneBlock{load<std::uint64_t>(iv), load<std::uint32_t>(iv + 8) | 1ULL << 56});
}

template <typename K, bool Decrypting>
bool gcm(State& state, const Message& message) {
  const std::uint8_t* in = message.in;
  std::uint8_t* out = message.out;
  const std::size_t bytes = message.bytes;
  const std::size_t extra_bytes = message.additional_data.size();
  Keystream<K, std::uint32_t> keystream(
      first_counter<K>(state, message.iv.data(), message.iv.size()));
  OneBlock hash = extra_bytes == 0 ? OneBlock{}
                                   : hash_of<K>(state, message.additional_data.data(), extra_bytes);
  const OneBlock tag_mask = keystream.next_block(state);

  for_each_batch<K>(state, in, out, bytes,
                    [&]<typename V, int N>(const std::uint8_t* from, V(&x)[N]) ALWAYS_INLINE {
                      if constexpr (Decrypting)
                        hash = absorb<K, V, N>(state, hash, vectors_at<V>(from));
                      keystream.apply(state, x, vectors_at<V>(from));
                      if constexpr (!Decrypting)
                        hash =
                            absorb<K, V, N>(state, hash, [&](int i) ALWAYS_INLINE { return x[i]; });
                    });
  if (const std::size_t part = bytes % block_bytes; part != 0) {
    const OneBlock input = load_part(in, part);
    const OneBlock output = finish_part(keystream.next_block(state), in, out, part);
    hash = absorb_block<K>(state, hash, Decrypting ? input : output);
  }

  OneBlock tag = reverse_bytes(absorb_lengths<K>(state, hash, extra_bytes, bytes)) ^ tag_mask;
  const std::size_t tag_bytes = message.tag.size();
  if constexpr (Decrypting) {
    if (tag_bytes == block_bytes) {
      tag ^= load<OneBlock>(message.tag.data());
    } else {
      std::uint8_t unused[block_bytes];
      tag = finish_part(tag, message.tag.data(), unused, tag_bytes);
    }
    return (tag[0] | tag[1]) == 0;
  } else {
    std::uint8_t whole[block_bytes];
    store(tag_bytes == block_bytes ? message.tag.data() : whole, tag);
    if (tag_bytes != block_bytes) std::memcpy(message.tag.data(), whole, tag_bytes);
    return true;
  }
}

}  // namespace
}  // namespace aesbench::native
