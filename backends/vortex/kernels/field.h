// Multiplication in GHASH's field, held as POLYVAL's (RFC 8452): four words, the lowest first. A
// product is Montgomery's, a * b / x^128.
#include "burst_abi.h"
#include "rounds.h"

#ifdef __riscv_zbkc
INLINE void multiply_1(uint32_t* product, uint32_t a, uint32_t b) {
  __asm__ volatile("clmul %0, %1, %2" : "=r"(product[0]) : "r"(a), "r"(b));
  __asm__ volatile("clmulh %0, %1, %2" : "=r"(product[1]) : "r"(a), "r"(b));
}
#else
// Bits four apart multiply as integers with no carry reaching the next.
INLINE void multiply_1(uint32_t* product, uint32_t a, uint32_t b) {
  const uint32_t spaced = 0x11111111;
  product[0] = product[1] = 0;
  UNROLLED for (int phase = 0; phase < 4; ++phase) {
    uint32_t low[4], high[4];
    UNROLLED for (int i = 0; i < 4; ++i) {
      const uint32_t one = a & spaced << i, other = b & spaced << ((phase - i) & 3);
      __asm__ volatile("mul %0, %1, %2" : "=r"(low[i]) : "r"(one), "r"(other));
      __asm__ volatile("mulhu %0, %1, %2" : "=r"(high[i]) : "r"(one), "r"(other));
    }
    product[0] ^= (low[0] ^ low[1] ^ low[2] ^ low[3]) & spaced << phase;
    product[1] ^= (high[0] ^ high[1] ^ high[2] ^ high[3]) & spaced << phase;
    __asm__ volatile("" : "+r"(product[0]), "+r"(product[1]));
  }
}
#endif

// Karatsuba's last step. `product` holds the products of the low and of the high halves, of `half`
// words each, and `middle` that of their sums.
INLINE void add_middle(uint32_t* product, const uint32_t* middle, int half) {
  UNROLLED for (int i = 0; i < half; ++i) {
    const uint32_t inner = product[half + i] ^ product[2 * half + i];
    product[half + i] = inner ^ product[i] ^ middle[i];
    product[2 * half + i] = inner ^ product[3 * half + i] ^ middle[half + i];
  }
}

INLINE void multiply_2(uint32_t* product, const uint32_t* a, const uint32_t* b) {
  uint32_t middle[2];
  multiply_1(product, a[0], b[0]);
  multiply_1(product + 2, a[1], b[1]);
  multiply_1(middle, a[0] ^ a[1], b[0] ^ b[1]);
  add_middle(product, middle, 1);
}

// Divides eight words by x^128, by adding the multiple of the modulus that clears each low word.
INLINE void reduce(uint32_t* result, uint32_t* wide) {
  UNROLLED for (int i = 0; i < 4; ++i) {
    const uint32_t word = wide[i];
    uint32_t carried[2] = {word << 25 ^ word << 30 ^ word << 31, word >> 7 ^ word >> 2 ^ word >> 1};
#ifdef __riscv_zbkc
    multiply_1(carried, word, 0xc2000000);
#endif
    wide[i + 4] ^= word ^ carried[1];
    wide[i + 3] ^= carried[0];
  }
  UNROLLED for (int i = 0; i < 4; ++i) result[i] = wide[4 + i];
}

#ifdef VORTEX_CUSTOM_ISA
// `sum` plus the low word of the carry-less product if `high` is 0, or else its high word.
INLINE uint32_t clmadd(uint32_t a, uint32_t b, uint32_t sum, int high) {
  __asm__ volatile(".insn r4 0x0b, 0, %4, %0, %1, %2, %z3"
                   : "=r"(sum)
                   : "r"(a), "r"(b), "rJ"(sum), "i"(high));
  return sum;
}

// Additions come free with each product, so Karatsuba would save nothing.
INLINE void multiply(uint32_t* a, const uint32_t* b) {
  uint32_t wide[8] = {0};
  UNROLLED for (int i = 0; i < 4; ++i) {
    UNROLLED for (int j = 0; j < 4; ++j) wide[i + j] = clmadd(a[i], b[j], wide[i + j], 0);
    UNROLLED for (int j = 0; j < 4; ++j) wide[i + j + 1] = clmadd(a[i], b[j], wide[i + j + 1], 1);
  }
  // As reduce().
  UNROLLED for (int i = 0; i < 4; ++i) {
    wide[i + 3] = clmadd(wide[i], 0xc2000000, wide[i + 3], 0);
    wide[i + 4] = clmadd(wide[i], 0xc2000000, wide[i + 4] ^ wide[i], 1);
  }
  UNROLLED for (int i = 0; i < 4; ++i) a[i] = wide[4 + i];
}
#else
INLINE void multiply(uint32_t* a, const uint32_t* b) {
  const uint32_t a_sum[2] = {a[0] ^ a[2], a[1] ^ a[3]}, b_sum[2] = {b[0] ^ b[2], b[1] ^ b[3]};
  uint32_t wide[8], middle[4];
  multiply_2(wide, a, b);
  multiply_2(wide + 4, a + 2, b + 2);
  multiply_2(middle, a_sum, b_sum);
  add_middle(wide, middle, 2);
  reduce(a, wide);
}
#endif

// Adds the multiples of H for half-word `half` of each word of `a`, at that word's place. Threads
// that meet in a bank get their words in several write-backs, so loads take turns with the rest.
INLINE void add_multiples(uint32_t* wide, const uint32_t* a, int half, const Word* const* tables) {
  uint32_t words[4];
  UNROLLED for (int step = 0; step <= 8; ++step) {
    const int table = step % 2, byte = 2 * half + table;
    const uint32_t word = a[step / 2 % 4];
    const uint32_t offset = (byte == 0 ? word << 4 : word >> (8 * byte - 4)) & 0xff0;
    const Word* entry = (const Word*)((uint32_t)tables[table] + offset);
    UNROLLED for (int j = 0; j < 4; ++j) {
      if (step > 0) {
        uint32_t* sum = &wide[(step - 1) / 2 + j];
        *sum ^= words[j];
        __asm__ volatile("" : "+r"(*sum));
      }
      if (step < 8) words[j] = entry[j];
    }
  }
}

// Multiplies by the H whose multiples are in `tables`. Not in constant time.
INLINE void multiply_by_table(uint32_t* a, const Word* const* tables) {
  uint32_t wide[8] = {0};
  add_multiples(wide, a, 1, tables);
  UNROLLED for (int i = 7; i > 0; --i) wide[i] = wide[i] << 16 | wide[i - 1] >> 16;
  wide[0] <<= 16;
  add_multiples(wide, a, 0, tables);
  reduce(a, wide);
}

// Multiplies by the base of `powers`, raised to the task's exponent.
__attribute__((noinline)) static void multiply_by_power(uint32_t* element,
                                                        const struct VortexPowers* powers,
                                                        const volatile struct VortexTask* task) {
  uint32_t exponent = task->exponent;
  for (uint32_t digits = task->digits, digit = 0; digits != 0; digits >>= 1, ++digit) {
    if (digits & 1) multiply(element, powers->of[digit][exponent % (1 << VORTEX_DIGIT_BITS)]);
    exponent >>= VORTEX_DIGIT_BITS;
  }
}
