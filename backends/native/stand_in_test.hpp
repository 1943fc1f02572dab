// A kernel of vaes512's shape whose instructions are written out in plain C++, so that the code for
// four lanes is tested on machines without AVX-512.
#pragma once

#include "native/hardware_kernel.hpp"
#include "native/textbook.hpp"

namespace aesbench::native {
namespace {

struct StandIn : HardwareKernel<StandIn> {
  static constexpr int lanes = 4;
  static constexpr bool holds_keys = true;

  template <typename V>
  static V shift_and_substitute(V x) {
    return round<false>(x, V{}, true);
  }

  static OneBlock inverse_mix_columns(OneBlock block) {
    auto state = std::bit_cast<Block>(block);
    TextbookCipher::mix_columns(state, {14, 11, 13, 9});
    return std::bit_cast<OneBlock>(state);
  }

  template <bool Inverse, typename V>
  static V round(V x, V key, bool last = false) {
    auto states = std::bit_cast<std::array<Block, lanes_of<V>>>(x);
    for (Block& state : states) run_round<Inverse>(state, last);
    return std::bit_cast<V>(states) ^ key;
  }

  template <typename V>
  static V whitening(const auto& schedule, int i = 0) {
    return key<V>(schedule, 0, i);
  }

  template <typename V>
  static V first_round(const Schedule& schedule, V whitened) {
    return round<false>(whitened, key<V>(schedule, 1));
  }

  template <bool Inverse, int Done = 0, typename V, int N, typename Mask, typename Between = Idle>
  static void rounds(const auto& schedule, V (&x)[N], Mask mask, Between between = {}) {
    full_rounds<Inverse, 1, Done>(schedule, x, between);
    for (int i = 0; i < N; ++i) {
      x[i] = round<Inverse>(x[i], last_key<V>(schedule, i) ^ mask(i), true);
    }
  }

  template <bool High, typename V>
  [[gnu::noinline]] static V multiply(V one, V other) {
    V product{};
    for (int low = 0; low < 2 * lanes_of<V>; low += 2) {
      const std::uint64_t factor = one[low + High];
      for (int bit = 0; bit < 64; ++bit) {
        if ((other[low + High] >> bit & 1) == 0) continue;
        product[low] ^= factor << bit;
        product[low + 1] ^= factor >> 1 >> (63 - bit);
      }
    }
    return product;
  }

 private:
  template <bool Inverse>
  [[gnu::noinline, gnu::flatten]] static void run_round(Block& state, bool last) {
    TextbookCipher::sub_bytes(state, Inverse ? common::inverse_sbox : common::sbox);
    TextbookCipher::shift_rows(state, Inverse ? 3 : 1);
    if (last) return;
    TextbookCipher::mix_columns(state,
                                Inverse ? std::array{14, 11, 13, 9} : std::array{2, 3, 1, 1});
  }
};

}  // namespace
}  // namespace aesbench::native
