// From a vector for each of several messages to one vector with a lane for each.
#pragma once

#include "native/products.hpp"

namespace aesbench::native {
namespace {

// The even lanes of the two, in order; or the odd ones.
template <bool Odd, typename V>
ALWAYS_INLINE inline V alternate_lanes(V one, V other) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) ALWAYS_INLINE {
    return __builtin_shufflevector(one, other, (I / 2 * 4 + 2 * Odd + I % 2)...);
  }
  (std::make_index_sequence<2 * lanes_of<V>>());
}

// Exchanges the number of the vector with the number of the lane.
template <typename V>
ALWAYS_INLINE inline void transpose_lanes(V (&x)[4]) {
  UNROLLED for (int pass = 0; pass < 2; ++pass) {
    const V from[] = {x[0], x[1], x[2], x[3]};
    x[0] = alternate_lanes<false>(from[0], from[1]);
    x[1] = alternate_lanes<false>(from[2], from[3]);
    x[2] = alternate_lanes<true>(from[0], from[1]);
    x[3] = alternate_lanes<true>(from[2], from[3]);
  }
}

// Lane p of the result comes from of(p), through join(), which halves two vectors into one.
template <typename V, typename Of, typename Join>
ALWAYS_INLINE inline V lane_for_each(Of of, Join join) {
  if constexpr (lanes_of<V> == 1) return of(0);
  if constexpr (lanes_of<V> == 2) return join(of(0), of(1));
  if constexpr (lanes_of<V> == 4) return join(join(of(0), of(1)), join(of(2), of(3)));
}

template <typename V, typename Of>
ALWAYS_INLINE inline V last_lanes(Of of) {
  return lane_for_each<V>(
      of, [](auto one, auto other) ALWAYS_INLINE { return alternate_lanes<true>(one, other); });
}

// Lane p of the result is the sum of all the lanes of product_of(p).
template <typename V, typename ProductOf>
ALWAYS_INLINE inline Product<V> sums_of_lanes(ProductOf product_of) {
  const auto sums = [&](V Product<V>::*part) ALWAYS_INLINE {
    return lane_for_each<V>([&](int p) ALWAYS_INLINE { return product_of(p).*part; },
                            [](auto one, auto other) ALWAYS_INLINE {
                              return alternate_lanes<false>(one, other) ^
                                     alternate_lanes<true>(one, other);
                            });
  };
  return {sums(&Product<V>::low), sums(&Product<V>::middle), sums(&Product<V>::high)};
}

}  // namespace
}  // namespace aesbench::native
