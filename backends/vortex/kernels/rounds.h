// The rounds of our kernels. Their file defines column(), and LANES: the number of blocks that a
// thread takes through the rounds together to share their key loads.
#ifndef AESBENCH_VORTEX_ROUNDS_H
#define AESBENCH_VORTEX_ROUNDS_H

#include "simt.h"

#define UNROLLED _Pragma("GCC unroll 60")

typedef volatile uint32_t Word;

// Values of `inverse`. A decryption's tweak takes the forward cipher, by a second set of tables.
enum { FORWARD, INVERSE, FORWARD_IN_DECRYPTION };

// `key` plus what row 0 of `a`, row 1 of `b`, row 2 of `c` and row 3 of `d` give in one round.
INLINE uint32_t column(uint32_t key, uint32_t a, uint32_t b, uint32_t c, uint32_t d, int inverse,
                       int last);

INLINE uint32_t swap_bytes(uint32_t word) {
#ifdef __riscv_zbkb
  __asm__("rev8 %0, %1" : "=r"(word) : "r"(word));
  return word;
#elif defined(VORTEX_PAPER_ISA)
  return (RORI(word, 8) & 0xff00ff00) | (RORI(word, 24) & 0x00ff00ff);
#else
  return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
#endif
}

INLINE void one_round(uint32_t* state, int lanes, const Word* keys, int inverse, int last) {
  const int step = inverse == INVERSE ? 3 : 1;
  const uint32_t key[4] = {keys[0], keys[1], keys[2], keys[3]};
  UNROLLED for (int lane = 0; lane < lanes; ++lane, state += 4) {
    const uint32_t old[4] = {state[0], state[1], state[2], state[3]};
    UNROLLED for (int j = 0; j < 4; ++j) {
      state[j] = column(key[j], old[j], old[(j + step) % 4], old[(j + 2) % 4],
                        old[(j + 3 * step) % 4], inverse, last);
    }
  }
}

// Rolled up, because for a block or two the instruction cache's misses cost more than the loop.
INLINE void cipher(uint32_t* state, const Word* keys, uint32_t rounds, int inverse) {
  const Word* const last = keys + 4 * rounds;
  UNROLLED for (int j = 0; j < 4; ++j) state[j] ^= keys[j];
  keys += 4;
  do {
    one_round(state, 1, keys, inverse, 0);
  } while ((keys += 4) != last);
  one_round(state, 1, keys, inverse, 1);
}

#endif
