// A thread's run of blocks under one key, in place.
//
// As in stream.h, a pass stores the previous pass's output and loads the next one's input a word at
// a time between its rounds. The last output of a task waits for the first pass of the next.
#include "burst_abi.h"
#include "rounds.h"

typedef enum VortexOperation Operation;

// Output that is yet to be stored.
struct Pending {
  Word* out;
  uint32_t words[4 * LANES];
};

INLINE int is_xts(Operation operation) {
  return operation == VORTEX_XTS_ENCRYPT || operation == VORTEX_XTS_DECRYPT;
}

INLINE int is_inverse(Operation operation) {
  return operation == VORTEX_ECB_DECRYPT || operation == VORTEX_CBC_DECRYPT ||
         operation == VORTEX_XTS_DECRYPT;
}

// Whether the cipher's output is added to what it overwrites.
INLINE int is_masked(Operation operation) {
  return operation == VORTEX_CBC_DECRYPT || operation == VORTEX_CTR32;
}

INLINE int lanes_of(Operation operation) { return operation == VORTEX_CBC_ENCRYPT ? 1 : LANES; }

INLINE void double_tweak(uint32_t* tweak) {
  const uint32_t overflow = (uint32_t)((int32_t)tweak[3] >> 31) & 0x87;
  UNROLLED for (int j = 3; j > 0; --j) tweak[j] = tweak[j] << 1 | tweak[j - 1] >> 31;
  tweak[0] = tweak[0] << 1 ^ overflow;
}

INLINE void flush(Operation operation, const struct Pending* pending) {
  const int words = 4 * lanes_of(operation);
  uint32_t masks[4 * LANES];
  UNROLLED for (int i = 0; i < words; ++i) masks[i] = is_masked(operation) ? pending->out[i] : 0;
  UNROLLED for (int i = 0; i < words; ++i) pending->out[i] = pending->words[i] ^ masks[i];
}

// Runs one pass or more from `in`, and returns where they end. `start` is the first tweak, or the
// first counter with its last word as a number. CBC encryption chains from the pending block.
INLINE Word* run_passes(Operation operation, int rounds, const Word* keys, Word* in,
                        uint32_t blocks, uint32_t* start, struct Pending* pending) {
  const int lanes = lanes_of(operation), words = 4 * lanes;
  const int counts = operation == VORTEX_CTR32;
  // Used once a pass, so not worth a register each.
  Word* volatile const end = in + 4 * blocks;
  Word early_tweaks[4 * LANES];

  uint32_t input[4 * LANES];
  if (counts) {
    UNROLLED for (int j = 0; j < 3; ++j) start[j] ^= keys[j];
  } else {
    UNROLLED for (int i = 0; i < words; ++i) input[i] = in[i];
  }

  do {
    uint32_t state[4 * LANES];
    const uint32_t key[4] = {counts ? 0 : keys[0], counts ? 0 : keys[1], counts ? 0 : keys[2],
                             keys[3]};
    UNROLLED for (int lane = 0; lane < lanes; ++lane) {
      if (is_xts(operation) && lane != 0) double_tweak(start);
      UNROLLED for (int j = 0; j < 4; ++j) {
        const int i = 4 * lane + j;
        state[i] = key[j] ^ (!counts ? input[i] : j < 3 ? start[j] : swap_bytes(start[3]++));
        if (operation == VORTEX_CBC_ENCRYPT) state[i] ^= pending->words[i];
        if (is_xts(operation)) state[i] ^= start[j];
        if (is_xts(operation) && lane + 1 < lanes) early_tweaks[i] = start[j];
        if (is_xts(operation)) __asm__ volatile("" : "+r"(state[i]));
      }
    }
    uint32_t mask = is_masked(operation) ? pending->out[0] : 0;

    UNROLLED for (int round = 1; round <= rounds; ++round) {
      one_round(state, lanes, keys + 4 * round, is_inverse(operation), round == rounds);
      UNROLLED for (int i = 0; i < words; ++i) {
        if (round != 1 + i * rounds / words) continue;
        pending->out[i] = pending->words[i] ^ mask;
        if (is_masked(operation) && i + 1 < words) mask = pending->out[i + 1];
        // After the last pass this brings the next task into the cache.
        if (!counts) input[i] = in[words + i];
      }
    }

    UNROLLED for (int i = 0; i < words; ++i) {
      if (is_xts(operation)) state[i] ^= i < words - 4 ? early_tweaks[i] : start[i % 4];
      pending->words[i] = state[i];
    }
    if (is_xts(operation)) double_tweak(start);
    pending->out = operation == VORTEX_CBC_DECRYPT ? in - 4 : in;
    in += words;
  } while (in != end);
  return in;
}
