// GHASH over a run of blocks, by one thread.
#include "field.h"

// Between a block and a field element, either way.
INLINE void reverse_bytes(uint32_t* to, const uint32_t* from) {
  UNROLLED for (int j = 0; j < 4; ++j) to[j] = swap_bytes(from[3 - j]);
}

INLINE void add_block(uint32_t* sum, const uint32_t* block) {
  uint32_t element[4];
  reverse_bytes(element, block);
  UNROLLED for (int j = 0; j < 4; ++j) {
    sum[j] ^= element[j];
    __asm__ volatile("" : "+r"(sum[j]));
  }
}

// It loads ahead, past the end too. The text and the tables evict each other from the cache, so
// with tables it fetches a line's worth at each visit.
INLINE void hash_blocks(uint32_t* result, const Word* in, uint32_t blocks,
                        const struct VortexGcmKey* key, int by_table) {
  const int ahead = by_table ? 4 : 1;
  const uint32_t h[4] = {key->h[0], key->h[1], key->h[2], key->h[3]};
  const Word* const tables[] = {key->multiples[0][0], key->multiples[1][0]};
  const Word* const end = in + 4 * blocks;
  uint32_t sum[4] = {0};
  uint32_t loaded[16];
  UNROLLED for (int i = 0; i < 4 * ahead; ++i) loaded[i] = in[i];
  for (;;) {
    UNROLLED for (int block = 0; block < ahead; ++block) {
      add_block(sum, loaded + 4 * block);
      in += 4;
      if (block + 1 == ahead) {
        UNROLLED for (int i = 0; i < 4 * ahead; ++i) loaded[i] = in[i];
      }
      if (by_table) {
        multiply_by_table(sum, tables);
      } else {
        multiply(sum, h);
      }
      if (in != end) continue;
      UNROLLED for (int j = 0; j < 4; ++j) result[j] = sum[j];
      return;
    }
  }
}

// These take one block or more, and give a field element.
__attribute__((noinline)) static void hash_by_table(uint32_t* result, const Word* in,
                                                    uint32_t blocks,
                                                    const struct VortexGcmKey* key) {
  hash_blocks(result, in, blocks, key, 1);
}

__attribute__((noinline)) static void hash_by_products(uint32_t* result, const Word* in,
                                                       uint32_t blocks,
                                                       const struct VortexGcmKey* key) {
  hash_blocks(result, in, blocks, key, 0);
}
