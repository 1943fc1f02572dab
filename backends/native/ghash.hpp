// GHASH is computed as POLYVAL (RFC 8452, appendix A) on byte-reversed blocks, which needs no bit
// reversal. Many blocks are multiplied by falling powers of the key, and share one reduction.
#pragma once

#include "native/batches.hpp"
#include "native/products.hpp"

namespace aesbench::native {
namespace {

template <typename K, typename V>
ALWAYS_INLINE inline V reduce_lanes(Product<V> sum) {
  const auto fold = [](V value) ALWAYS_INLINE {
    return swap_halves(value) ^ Products<K, V>::low_half_times_modulus(value);
  };
  return sum.high ^ fold(sum.middle ^ sum.low ^ sum.high ^ fold(sum.low));
}

// A hash in the making, over consecutive vectors whose first block takes `first_power`.
template <typename K, typename V>
class HashSum {
 public:
  ALWAYS_INLINE HashSum(const HashKey& key, std::size_t first_power)
      : powers_(key.powers + HashKey::offset_of(first_power)),
        folded_(key.folded_powers + HashKey::offset_of(first_power)) {}

  // The vector that lies that many bytes in.
  ALWAYS_INLINE void add(std::size_t offset, V reversed) {
    products_.add(reversed, load<V>(powers_ + offset), load<V>(folded_ + offset));
  }

  // Vectors i and i + 1.
  ALWAYS_INLINE void add_two(int i, V first, V second) {
    const auto powers = vectors_at<V>(powers_);
    const auto folded = vectors_at<V>(folded_);
    products_.add_two({first, second}, {powers(i), powers(i + 1)}, {folded(i), folded(i + 1)});
  }

  // Steps 0 to N - 1 add as many vectors, as reversed(i) gives them. Later steps do nothing.
  template <int N, typename Reversed>
  ALWAYS_INLINE void add_step(int i, Reversed reversed) {
    if (i % 2 == 1 || i >= N) return;
    i + 1 < N ? add_two(i, reversed(i), reversed(i + 1)) : add(i * sizeof(V), reversed(i));
  }

  ALWAYS_INLINE Product<V> unreduced() const { return products_.sum(); }
  ALWAYS_INLINE OneBlock reduced() const { return xor_of_lanes(reduce_lanes<K>(unreduced())); }

 private:
  const std::uint8_t* powers_;
  const std::uint8_t* folded_;
  Products<K, V> products_;
};

template <typename K>
ALWAYS_INLINE inline OneBlock times_power(const HashKey& key, OneBlock reversed, int power = 1) {
  HashSum<K, OneBlock> sum(key, power);
  sum.add(0, reversed);
  return sum.reduced();
}

template <typename K>
void prepare_ghash(const Key& key) {
  HashKey& hash = *key.hash;
  OneBlock value = reverse_bytes(encrypt_block<K>(key.data, OneBlock{}));
  const std::uint64_t overflow = -(value[1] >> 63);
  value = OneBlock{value[0] << 1 ^ (overflow & 1),
                   (value[1] << 1 | value[0] >> 63) ^ (overflow & polyval_modulus)};
  for (int power = 1; power <= K::batch * K::lanes + 2; ++power) {
    if (power > 1) {
      // From two halves rather than from the last power, so that the products overlap.
      const auto half = load<OneBlock>(hash.powers + HashKey::offset_of(power - power / 2));
      value = times_power<K>(hash, half, power / 2);
    }
    store(hash.powers + HashKey::offset_of(power), value);
    store(hash.folded_powers + HashKey::offset_of(power), value ^ swap_halves(value));
  }
}

// Hashes one batch in steps, which can lie between the rounds of AES.
template <typename K>
class BatchHash {
  using V = Blocks<K::lanes>;

 public:
  ALWAYS_INLINE BatchHash(const HashKey& key, OneBlock hash)
      : sum_(key, K::batch * K::lanes), hash_(hash) {}

  // Steps 0 to batch - 1, in order. The vector that waits for the last hash goes last.
  template <typename Reversed>
  ALWAYS_INLINE void step(int number, Reversed reversed) {
    const int i = K::batch - 1 - number;
    const auto vector = [&](int which) ALWAYS_INLINE {
      return which == 0 ? reversed(0) ^ in_first_lane<V>(hash_) : reversed(which);
    };
    if constexpr (K::batch == 1) {
      sum_.add(0, vector(0));
    } else if (i % 2 == 1) {
      sum_.add_two(i - 1, vector(i - 1), vector(i));
    }
  }

  ALWAYS_INLINE OneBlock result() const { return sum_.reduced(); }

 private:
  HashSum<K, V> sum_;
  OneBlock hash_;
};

template <typename K, typename Reversed>
ALWAYS_INLINE inline OneBlock hash_batch(const HashKey& key, OneBlock hash, Reversed reversed) {
  BatchHash<K> batch(key, hash);
  UNROLLED for (int step = 0; step < K::batch; ++step) batch.step(step, reversed);
  return batch.result();
}

template <typename V>
ALWAYS_INLINE inline auto reversed_at(const std::uint8_t* data) {
  return [data](int i) ALWAYS_INLINE { return reverse_bytes(vectors_at<V>(data)(i)); };
}

// Of one or more bytes, padded with zeros.
template <typename K>
[[gnu::noinline]] OneBlock hash_of(const HashKey& key, const std::uint8_t* data,
                                   std::size_t bytes) {
  using V = Blocks<K::lanes>;
  OneBlock hash{};
  for (; bytes > batch_bytes_of<K>; bytes -= batch_bytes_of<K>, data += batch_bytes_of<K>) {
    hash = hash_batch<K>(key, hash, reversed_at<V>(data));
  }
  HashSum<K, V> sum(key, (bytes + block_bytes - 1) / block_bytes);
  V carried = in_first_lane<V>(hash);
  for (std::size_t at = 0; at < bytes; at += sizeof(V), carried = V{}) {
    const std::size_t part = bytes - at < sizeof(V) ? bytes - at : sizeof(V);
    sum.add(at, reverse_bytes(load_part<V>(data + at, part)) ^ carried);
  }
  return sum.reduced();
}

}  // namespace
}  // namespace aesbench::native
