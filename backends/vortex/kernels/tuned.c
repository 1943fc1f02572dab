// The default kernel: the aes32 instructions, two blocks at a time.
#define LANES 2
#ifdef BURSTS
#include "bursts.h"
#else
#include "stream.h"
#endif

#define COLUMN(name) AES32(name, AES32(name, AES32(name, AES32(name, key, a, 0), b, 1), c, 2), d, 3)

INLINE uint32_t column(uint32_t key, uint32_t a, uint32_t b, uint32_t c, uint32_t d, int inverse,
                       int last) {
  if (inverse == INVERSE) return last ? COLUMN(aes32dsi) : COLUMN(aes32dsmi);
  return last ? COLUMN(aes32esi) : COLUMN(aes32esmi);
}
