// AES-NI, or VAES on two or four blocks. The build compiles this once for each, and names it.
#include "native/hardware_kernel.hpp"
#include "native/routines.hpp"

namespace aesbench::native {
namespace {

// One instruction under its three names.
#define AT_WIDTH(name, x, y, ...)                                                          \
  [&]() ALWAYS_INLINE {                                                                    \
    if constexpr (lanes_of<V> == 1) {                                                      \
      return V(_mm_##name##_si128(__m128i(x), __m128i(y) __VA_OPT__(, ) __VA_ARGS__));     \
    } else if constexpr (lanes_of<V> == 2) {                                               \
      return V(_mm256_##name##_epi128(__m256i(x), __m256i(y) __VA_OPT__(, ) __VA_ARGS__)); \
    } else {                                                                               \
      return V(_mm512_##name##_epi128(__m512i(x), __m512i(y) __VA_OPT__(, ) __VA_ARGS__)); \
    }                                                                                      \
  }()

struct X86 : HardwareKernel<X86> {
  static constexpr int lanes = KERNEL_LANES;
  static constexpr bool holds_keys = lanes == 4;  // AVX-512 has 32 registers

  template <typename V>
  ALWAYS_INLINE static V shift_and_substitute(V x) {
    return AT_WIDTH(aesenclast, x, V{});
  }

  static OneBlock inverse_mix_columns(OneBlock block) {
    return OneBlock(_mm_aesimc_si128(__m128i(block)));
  }

  template <bool Inverse, typename V>
  ALWAYS_INLINE static V round(V x, V key) {
    return Inverse ? AT_WIDTH(aesdec, x, key) : AT_WIDTH(aesenc, x, key);
  }

  template <typename V>
  ALWAYS_INLINE static V whitening(const auto& schedule, int i = 0) {
    return key<V>(schedule, 0, i);
  }

  template <typename V>
  ALWAYS_INLINE static V first_round(const Schedule& schedule, V whitened) {
    return round<false>(whitened, key<V>(schedule, 1));
  }

  template <bool Inverse, int Done = 0, typename V, int N, typename Mask, typename Between = Idle>
  ALWAYS_INLINE static void rounds(const auto& schedule, V (&x)[N], Mask mask,
                                   Between between = {}) {
    full_rounds<Inverse, 1, Done>(schedule, x, between);
    UNROLLED for (int i = 0; i < N; ++i) {
      const V masked = last_key<V>(schedule, i) ^ mask(i);
      x[i] = Inverse ? AT_WIDTH(aesdeclast, x[i], masked) : AT_WIDTH(aesenclast, x[i], masked);
    }
  }

  template <bool High, typename V>
  ALWAYS_INLINE static V multiply(V one, V other) {
    return AT_WIDTH(clmulepi64, one, other, High ? 0x11 : 0x00);
  }
};

}  // namespace

Routines KERNEL_ROUTINES(Mode mode, Direction direction) {
  return routines_for<X86>(mode, direction);
}

}  // namespace aesbench::native
