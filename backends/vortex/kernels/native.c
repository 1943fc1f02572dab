// The "native" kernel of Adams et al.: a loop over rounds of 4 key loads and 16 AES instructions.
#include "paper.h"

#define COLUMN(name, key, a, b, c, d) \
  AES32(name, AES32(name, AES32(name, AES32(name, key, a, 0), b, 1), c, 2), d, 3)

// Row r of new column j comes from old column j + r * step.
#define ROUND(name, state, key, step)                                                \
  do {                                                                               \
    const uint32_t* old = (state)->columns;                                          \
    Block next = {.columns = {(key)[0], (key)[1], (key)[2], (key)[3]}};              \
    for (int j = 0; j < 4; ++j) {                                                    \
      next.columns[j] = COLUMN(name, next.columns[j], old[j], old[(j + (step)) % 4], \
                               old[(j + 2) % 4], old[(j + 3 * (step)) % 4]);         \
    }                                                                                \
    for (int j = 0; j < 4; ++j) (state)->columns[j] = next.columns[j];               \
  } while (0)

INLINE uint32_t sub_word(uint32_t word) { return COLUMN(aes32esi, 0, word, word, word, word); }

// The inverse S-box inside aes32dsmi cancels the forward one.
INLINE uint32_t inverse_mix_column(uint32_t word) {
  word = sub_word(word);
  return COLUMN(aes32dsmi, 0, word, word, word, word);
}

INLINE void encrypt_rounds(Block* state, const uint32_t* keys, uint32_t rounds) {
  const uint32_t* key = keys + 4;
  do {
    ROUND(aes32esmi, state, key, 1);
  } while ((key += 4) != keys + 4 * rounds);
  ROUND(aes32esi, state, key, 1);
}

INLINE void decrypt_rounds(Block* state, const uint32_t* keys, uint32_t rounds) {
  const uint32_t* key = keys + 4 * (rounds - 1);
  do {
    ROUND(aes32dsmi, state, key, 3);
  } while ((key -= 4) != keys);
  ROUND(aes32dsi, state, key, 3);
}
