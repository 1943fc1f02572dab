// The fair baseline: plain RV32IM with four word-wide tables, on the same schedule as tuned.c.
// A look-up is a shift, a mask, a load and an XOR.
#define LANES 1
#ifdef BURSTS
#include "bursts.h"
#else
#include "stream.h"
#endif

INLINE uint32_t look_up(const struct VortexTables* tables, uint32_t word, int row, int last) {
  if (last)
    return *(const volatile uint8_t*)((uint32_t)tables->last_round + (word >> 8 * row & 0xff));
  const uint32_t offset = (row == 0 ? word << 4 : word >> (8 * row - 4)) & 0xff0;
  return *(const Word*)((uint32_t)&tables->rotated[0][row] + offset);
}

// The host uploads the tables of the direction in use.
INLINE uint32_t column(uint32_t key, uint32_t a, uint32_t b, uint32_t c, uint32_t d, int inverse,
                       int last) {
  const struct VortexTables* tables = TABLES + (inverse == FORWARD_IN_DECRYPTION);
  uint32_t entries[4] = {look_up(tables, a, 0, last), look_up(tables, b, 1, last),
                         look_up(tables, c, 2, last), look_up(tables, d, 3, last)};
  // Volatile, so that all four loads are under way before the first is needed.
  UNROLLED for (int row = 0; row < 4; ++row) {
    if (last && row != 0) __asm__ volatile("slli %0, %0, %1" : "+r"(entries[row]) : "i"(8 * row));
    __asm__ volatile("xor %0, %1, %2" : "=r"(key) : "r"(key), "r"(entries[row]));
  }
  return key;
}
