// The ARMv8 cryptography extension, in 64-bit and 32-bit programs.
#include <arm_neon.h>

#include "native/hardware_kernel.hpp"
#include "native/routines.hpp"

namespace aesbench::native {
namespace {

struct Armv8 : HardwareKernel<Armv8> {
  static constexpr int lanes = 1;
  static constexpr bool holds_keys = sizeof(void*) == 8;  // AArch64 has 32 registers

  // AESE and AESD add the key first, then shift and substitute.
  template <bool Inverse>
  ALWAYS_INLINE static uint8x16_t substitute(OneBlock x, OneBlock key) {
    return Inverse ? vaesdq_u8(uint8x16_t(x), uint8x16_t(key))
                   : vaeseq_u8(uint8x16_t(x), uint8x16_t(key));
  }

  ALWAYS_INLINE static OneBlock shift_and_substitute(OneBlock x) {
    return OneBlock(substitute<false>(x, OneBlock{}));
  }

  static OneBlock inverse_mix_columns(OneBlock block) {
    return OneBlock(vaesimcq_u8(uint8x16_t(block)));
  }

  template <bool Inverse>
  ALWAYS_INLINE static OneBlock round(OneBlock x, OneBlock key) {
    const uint8x16_t substituted = substitute<Inverse>(x, key);
    return OneBlock(Inverse ? vaesimcq_u8(substituted) : vaesmcq_u8(substituted));
  }

  template <typename V>
  ALWAYS_INLINE static V whitening(const auto&, int /*i*/ = 0) {
    return V{};
  }

  ALWAYS_INLINE static OneBlock first_round(const Schedule& schedule, OneBlock x) {
    return round<false>(x, key<OneBlock>(schedule, 0));
  }

  template <bool Inverse, int Done = 0, int N, typename Mask, typename Between = Idle>
  ALWAYS_INLINE static void rounds(const auto& schedule, OneBlock (&x)[N], Mask mask,
                                   Between between = {}) {
    full_rounds<Inverse, 0, Done>(schedule, x, between);
    UNROLLED for (int i = 0; i < N; ++i) {
      const auto before_last = key<OneBlock>(schedule, schedule.rounds - 1, i);
      const auto last = last_key<OneBlock>(schedule, i);
      x[i] = OneBlock(substitute<Inverse>(x[i], before_last)) ^ (last ^ mask(i));
    }
  }

#ifdef __aarch64__
  // A block's last key and the next one's text go in with that one's first key, so nothing but the
  // rounds lies on the critical path. The rest is done where a core that runs in order would be
  // waiting anyway. It is in assembly since GCC would reorder it, and copy registers on that path.
  template <int Rounds>
  static void encrypt_cbc(Stream& stream, const std::uint8_t* in, std::uint8_t* out,
                          std::size_t bytes) {
    OneBlock keys[Rounds + 1];
    UNROLLED for (int i = 0; i <= Rounds; ++i) keys[i] = key<OneBlock>(stream.key.data, i);
    const OneBlock outer_keys = keys[0] ^ keys[Rounds];
    OneBlock x = load<OneBlock>(stream.chain) ^ load<OneBlock>(in);
    OneBlock done;
    const auto full_round = [&](OneBlock key) ALWAYS_INLINE {
      asm volatile("aese %0.16b, %1.16b; aesmc %0.16b, %0.16b" : "+w"(x) : "w"(key) : "memory");
    };
    // Gives the next block's first key.
    const auto finish_block = [&](OneBlock next_text) ALWAYS_INLINE {
      UNROLLED for (int i = 1; i < Rounds - 1; ++i) full_round(keys[i]);
      asm volatile("eor %2.16b, %2.16b, %3.16b; aese %0.16b, %4.16b; eor %1.16b, %0.16b, %5.16b"
                   : "+&w"(x), "=w"(done), "+&w"(next_text)
                   : "w"(outer_keys), "w"(keys[Rounds - 1]), "w"(keys[Rounds]));
      return next_text;
    };
    full_round(keys[0]);
#pragma GCC unroll 2
    for (std::size_t left = bytes / block_bytes - 1; left > 0; --left) {
      in += block_bytes;
      full_round(finish_block(load<OneBlock>(in)));
      store(out, done);
      out += block_bytes;
    }
    finish_block(OneBlock{});
    store(out, done);
    store(stream.chain, done);
  }
#endif

  template <bool High>
  ALWAYS_INLINE static OneBlock multiply(OneBlock one, OneBlock other) {
    return OneBlock(vreinterpretq_u64_p128(High ? vmull_high_p64(poly64x2_t(one), poly64x2_t(other))
                                                : vmull_p64(one[0], other[0])));
  }
};

}  // namespace

Routines armv8_routines(Mode mode, Direction direction) {
  return routines_for<Armv8>(mode, direction);
}

}  // namespace aesbench::native
