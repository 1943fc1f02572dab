// GHASH is computed as POLYVAL (RFC 8452, appendix A) on byte-reversed blocks, which needs no bit
// reversal. Many blocks are multiplied by falling powers of the key, and share one reduction.
#pragma once

#include <bit>

#include "native/batches.hpp"
#include "native/products.hpp"

namespace aesbench::native {
namespace {

template <typename K, typename V>
ALWAYS_INLINE inline V reduce_lanes(Product<V> sum) {
  const auto shorten = [](V value) ALWAYS_INLINE {
    return swap_halves(value) ^ Products<K, V>::low_half_times_modulus(value);
  };
  return sum.high ^ shorten(sum.middle ^ sum.low ^ sum.high ^ shorten(sum.low));
}

// Where a power lies in either table of a HashKey.
template <typename Byte>
ALWAYS_INLINE inline Byte* entry(Byte* table, std::size_t power) {
  return table - power * block_bytes;
}

// Whether the folded powers are read from their table, or made from the powers. That takes more
// instructions, but it halves what a key that is not in the cache has to fetch.
enum class Folding { read, made };

// A hash in the making, over consecutive vectors whose first block takes `first_power`.
template <typename K, typename V, Folding Folds = Folding::read>
class HashSum {
 public:
  ALWAYS_INLINE HashSum(const HashKey& key, std::size_t first_power)
      : powers_(entry(key.powers, first_power)), folded_(entry(key.folded_powers, first_power)) {}

  // The vector that lies that many bytes in.
  ALWAYS_INLINE void add(std::size_t offset, V reversed) {
    const V power = load<V>(powers_ + offset);
    products_.add(reversed, power,
                  Folds == Folding::made ? fold(power) : load<V>(folded_ + offset));
  }

  // Vectors i and i + 1.
  ALWAYS_INLINE void add_two(int i, V first, V second) {
    const V powers[] = {vectors_at<V>(powers_)(i), vectors_at<V>(powers_)(i + 1)};
    if constexpr (Folds == Folding::made) {
      static_assert(K::in_hardware, "which reads only one half of each folded factor");
      const V both = fold_two(powers[0], powers[1]);
      products_.add_two({first, second}, powers, {both, both});
    } else {
      const auto folded = vectors_at<V>(folded_);
      products_.add_two({first, second}, powers, {folded(i), folded(i + 1)});
    }
  }

  // From now on, vector 0 is the one that lies that many bytes further in.
  ALWAYS_INLINE void advance(std::size_t bytes) {
    powers_ += bytes;
    folded_ += bytes;
  }

  // The block that comes before the text, which takes that power, and the one after it.
  ALWAYS_INLINE void add_ends(const HashKey& key, OneBlock opening, std::size_t opening_power,
                              OneBlock closing) {
    const OneBlock powers[] = {load<OneBlock>(entry(key.powers, opening_power)),
                               load<OneBlock>(entry(key.powers, 1))};
    if constexpr (lanes_of<V> == 1) {
      products_.add_two({opening, closing}, powers, {fold(powers[0]), fold(powers[1])});
    } else {
      const V both = pair_of<V>(powers[0], powers[1]);
      products_.add(pair_of<V>(opening, closing), both, fold(both));
    }
  }

  // Only the block after the text.
  ALWAYS_INLINE void add_closing(const HashKey& key, OneBlock closing) {
    const OneBlock power = load<OneBlock>(entry(key.powers, 1));
    Products<K, OneBlock> product;
    product.add(closing, power, fold(power));
    products_.add_to_first_lane(product.sum());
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

template <typename K, Folding Folds = Folding::read>
ALWAYS_INLINE inline OneBlock times_power(const HashKey& key, OneBlock reversed,
                                          std::size_t power = 1) {
  HashSum<K, OneBlock, Folds> sum(key, power);
  sum.add(0, reversed);
  return sum.reduced();
}

// A packet of any length can do with the powers for so many bytes, if it reduces after each run.
inline constexpr std::size_t hash_run_bytes = 256;

// Packets take all that there is room for. Software has none, so a batch's powers are enough.
template <typename K>
ALWAYS_INLINE inline std::size_t powers_made(const HashKey& key) {
  constexpr std::size_t batch_blocks = K::batch * K::lanes;
  constexpr std::size_t run_blocks = hash_run_bytes / block_bytes;
  if (!K::in_hardware) return batch_blocks + 2;
  if (key.top_power == HashKey::many_powers) return HashKey::many_powers;
  return (batch_blocks > run_blocks ? batch_blocks : run_blocks) + 2;
}

template <typename K>
void prepare_ghash(const Key& key) {
  const HashKey& hash = key.hash;
  OneBlock value = reverse_bytes(encrypt_block<K>(key.data, OneBlock{}));
  const std::uint64_t overflow = -(value[1] >> 63);
  value = OneBlock{value[0] << 1 ^ (overflow & 1),
                   (value[1] << 1 | value[0] >> 63) ^ (overflow & polyval_modulus)};
  const std::size_t top_power = powers_made<K>(hash);
  for (std::size_t power = 1; power <= top_power; ++power) {
    if (power > 1) {
      // From two halves rather than from the last power, so that the products overlap.
      const auto half = load<OneBlock>(entry(hash.powers, power - power / 2));
      value = times_power<K>(hash, half, power / 2);
    }
    store(entry(hash.powers, power), value);
    store(entry(hash.folded_powers, power), fold(value));
  }
}

// Hashes a run of batches, with one reduction. It goes in steps, which can lie between the rounds
// of AES.
template <typename K>
class BatchHash {
  using V = Blocks<K::lanes>;

 public:
  static constexpr std::size_t batch_blocks = K::batch * K::lanes;

  ALWAYS_INLINE BatchHash(const HashKey& key, OneBlock hash, std::size_t batches = 1)
      : sum_(key, batches * batch_blocks), hash_(in_first_lane<V>(hash)) {}

  // Steps 0 to batch - 1, in order. The vector that waits for the last hash goes last.
  template <typename Reversed>
  ALWAYS_INLINE void step(int number, Reversed reversed) {
    const int i = K::batch - 1 - number;
    const auto vector = [&](int which) ALWAYS_INLINE {
      return which == 0 ? reversed(0) ^ hash_ : reversed(which);
    };
    if constexpr (K::batch == 1) {
      sum_.add(0, vector(0));
    } else if (i % 2 == 1) {
      sum_.add_two(i - 1, vector(i - 1), vector(i));
    }
  }

  ALWAYS_INLINE void next_batch() {
    sum_.advance(batch_bytes_of<K>);
    hash_ = V{};
  }

  ALWAYS_INLINE OneBlock result() const { return sum_.reduced(); }

 private:
  HashSum<K, V> sum_;
  V hash_;
};

// Any number of batches, in runs that are as long as the key has powers for.
template <typename K>
class LongHash {
  static_assert(std::has_single_bit(BatchHash<K>::batch_blocks) &&
                std::has_single_bit(HashKey::many_powers - 2) &&
                std::has_single_bit(hash_run_bytes));

 public:
  ALWAYS_INLINE LongHash(const HashKey& key, OneBlock hash, std::size_t batches)
      : key_(key),
        run_batches_((powers_made<K>(key) - 2) / BatchHash<K>::batch_blocks),
        left_in_run_(((batches - 1) & (run_batches_ - 1)) + 1),
        run_(key, hash, left_in_run_),
        hash_(hash) {}

  ALWAYS_INLINE void step(int number, auto reversed) { run_.step(number, reversed); }

  ALWAYS_INLINE void end_batch() {
    if (--left_in_run_ > 0) return run_.next_batch();
    hash_ = run_.result();
    left_in_run_ = run_batches_;
    run_ = {key_, hash_, run_batches_};
  }

  ALWAYS_INLINE OneBlock result() const { return hash_; }

 private:
  const HashKey key_;
  const std::size_t run_batches_;  // a power of two
  std::size_t left_in_run_;
  BatchHash<K> run_;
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

// Of one or more bytes, padded with zeros. Without `Reversing` it is POLYVAL.
template <typename K, bool Reversing = true>
[[gnu::noinline]] OneBlock hash_of(const HashKey& key, const std::uint8_t* data,
                                   std::size_t bytes) {
  using V = Blocks<K::lanes>;
  const auto ordered = [](V vector)
                           ALWAYS_INLINE { return Reversing ? reverse_bytes(vector) : vector; };
  OneBlock hash{};
  for (; bytes > batch_bytes_of<K>; bytes -= batch_bytes_of<K>, data += batch_bytes_of<K>) {
    hash = hash_batch<K>(key, hash,
                         [&](int i) ALWAYS_INLINE { return ordered(vectors_at<V>(data)(i)); });
  }
  HashSum<K, V> sum(key, (bytes + block_bytes - 1) / block_bytes);
  V carried = in_first_lane<V>(hash);
  for (std::size_t at = 0; at < bytes; at += sizeof(V), carried = V{}) {
    const std::size_t part = bytes - at < sizeof(V) ? bytes - at : sizeof(V);
    sum.add(at, ordered(load_part<V>(data + at, part)) ^ carried);
  }
  return sum.reduced();
}

}  // namespace
}  // namespace aesbench::native
