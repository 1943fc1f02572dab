// The "software" kernel of Adams et al.: one table of 256 x 4 bytes, read a byte at a time, and a
// state of bytes on the stack. For a word-wide table kernel see ttable.c.
#include "paper.h"

// By look-up, because threads may not branch on their data.
INLINE uint8_t xtime(uint8_t byte) {
  static const uint8_t reduction[] = {0, 0x1b};
  return byte << 1 ^ reduction[byte >> 7];
}

// The paper's tables are linked beside its code, so it cannot fold their address into a load.
INLINE const struct VortexTables* tables(void) {
  const struct VortexTables* address = TABLES;
  __asm__("" : "+r"(address));
  return address;
}

INLINE uint32_t sub_word(uint32_t word) {
  Column column = {.word = word};
  for (int row = 0; row < 4; ++row) column.bytes[row] = tables()->sbox[column.bytes[row]];
  return column.word;
}

// Each byte times 14, 9, 13 and 11, from its doublings.
INLINE uint32_t inverse_mix_column(uint32_t word) {
  const Column old = {.word = word};
  uint8_t sums[4] = {0};
  for (int row = 0; row < 4; ++row) {
    const uint8_t once = old.bytes[row];
    const uint8_t twice = xtime(once);
    const uint8_t four_times = xtime(twice);
    const uint8_t eight_times = xtime(four_times);
    sums[row] ^= eight_times ^ four_times ^ twice;
    sums[(row + 1) % 4] ^= eight_times ^ once;
    sums[(row + 2) % 4] ^= eight_times ^ four_times ^ once;
    sums[(row + 3) % 4] ^= eight_times ^ twice ^ once;
  }
  return (Column){{sums[0], sums[1], sums[2], sums[3]}}.word;
}

// ShiftRows brings row r of column j from column j + r * step.
INLINE int source_of(int column, int row, int step) {
  return 4 * ((column + row * step) % 4) + row;
}

// The paper's kernel stores bytes one by one; left alone, gcc assembles words from them at more
// cost.
INLINE void store_byte(Block* block, int index, uint32_t byte) {
  __asm__("sb %1, %0" : "=m"(block->bytes[index]) : "r"(byte));
}

INLINE void table_round(Block* state, const uint32_t* key, int step) {
  Block next;
#pragma GCC unroll 4
  for (int column = 0; column < 4; ++column) {
    const uint8_t* entries[4];
    for (int row = 0; row < 4; ++row) {
      entries[row] = tables()->columns[state->bytes[source_of(column, row, step)]];
    }
    for (int row = 0; row < 4; ++row) {
      store_byte(&next, 4 * column + row,
                 entries[0][row] ^ entries[1][(row + 3) % 4] ^ entries[2][(row + 2) % 4] ^
                     entries[3][(row + 1) % 4]);
    }
  }
  add_columns(&next, key);
  memcpy(state, &next, sizeof next);
}

INLINE void last_round(Block* state, const uint32_t* key, int step) {
  for (int i = 0; i < 16; ++i) store_byte(state, i, tables()->last_round[state->bytes[i]]);
  Block shifted;
  for (int i = 0; i < 16; ++i) store_byte(&shifted, i, state->bytes[source_of(i / 4, i % 4, step)]);
  memcpy(state, &shifted, sizeof shifted);
  add_columns(state, key);
}

INLINE void encrypt_rounds(Block* state, const uint32_t* keys, uint32_t rounds) {
  for (uint32_t round = 1; round < rounds; ++round) table_round(state, keys + 4 * round, 1);
  last_round(state, keys + 4 * rounds, 1);
}

INLINE void decrypt_rounds(Block* state, const uint32_t* keys, uint32_t rounds) {
  for (uint32_t round = rounds - 1; round > 0; --round) table_round(state, keys + 4 * round, 3);
  last_round(state, keys, 3);
}
