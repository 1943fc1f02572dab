// The instructions that a mode cannot do without, in one loop whose data never leaves the first
// cache.
#pragma once

#include "native/ghash.hpp"

namespace aesbench::native {
namespace {

// Nothing's time depends on the data, so zeros serve for the keys and the text.
struct Blanks {
  alignas(64) std::uint8_t bytes[1024] = {};

  ALWAYS_INLINE std::uint8_t* start() {
    std::uint8_t* unknown = bytes;
    asm volatile("" : "+r"(unknown) : : "memory");
    return unknown;
  }
};

template <typename V, int N>
ALWAYS_INLINE inline void keep_alive(const V (&x)[N]) {
  UNROLLED for (int i = 0; i < N; ++i) {
    [[maybe_unused]] volatile std::uint64_t kept = xor_of_lanes(x[i])[0];
  }
}

// Twelve independent chains cover the latency of a round on every core known.
template <typename K, int RunsOfTheCipher>
void issue_rounds(int rounds, std::size_t blocks) {
  using V = Blocks<K::lanes>;
  constexpr int chains = 12;
  V x[chains];
  UNROLLED for (int i = 0; i < chains; ++i) x[i] = V{} + (blocks + i);
  const V key = V{} + blocks;
  for (std::size_t left = RunsOfTheCipher * rounds * blocks / (chains * K::lanes); left > 0;
       --left) {
    UNROLLED for (int i = 0; i < chains; ++i) x[i] = K::template round<false>(x[i], key);
  }
  keep_alive(x);
}

// For each block: a counter, the rounds, adding the text, and Karatsuba's three products with their
// sums. GCM also reverses the bytes, but a table can spare it the first round. It leaves out the
// reductions, which more powers of the hash key make as rare as one likes.
template <typename K, Mode Hashing>
void issue_rounds_and_products(int rounds, std::size_t blocks) {
  using V = Blocks<K::lanes>;
  constexpr bool is_gcm = Hashing == Mode::gcm;
  Blanks blank;
  std::uint8_t* const zeros = blank.start();
  std::uint8_t* const output = zeros + batch_bytes_of<K>;
  const Schedule schedule{zeros, rounds};
  HashSum<K, V> sum({zeros, zeros, 0}, 0);
  const V counter = load<V>(zeros);
  const auto entries = vectors_at<V>(zeros);
  const auto hashed = [&](int i)
                          ALWAYS_INLINE { return is_gcm ? reverse_bytes(entries(i)) : entries(i); };
  for (std::size_t left = blocks / (K::batch * K::lanes); left > 0; --left) {
    V x[K::batch];
    UNROLLED for (int i = 0; i < K::batch; ++i) x[i] = counter ^ entries(i);
    K::template rounds<false, is_gcm ? 1 : 0>(schedule, x, entries, [&](int step) ALWAYS_INLINE {
      sum.template add_step<K::batch>(step, hashed);
    });
    UNROLLED for (int i = 0; i < K::batch; ++i) store(output + i * sizeof(V), x[i]);
    asm volatile("" ::: "memory");  // so that the compiler lifts nothing out of the loop
  }
  const Product<V> total = sum.unreduced();
  keep_alive<V, 3>({total.low, total.middle, total.high});
}

template <typename K>
auto limit_loop(Mode mode) {
  if (mode == Mode::gcm) return issue_rounds_and_products<K, Mode::gcm>;
  if (mode == Mode::gcm_siv) return issue_rounds_and_products<K, Mode::gcm_siv>;
  return mode == Mode::ccm ? issue_rounds<K, 2> : issue_rounds<K, 1>;
}

}  // namespace
}  // namespace aesbench::native
