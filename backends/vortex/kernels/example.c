// A kernel to start from: ECB encryption, a block for each thread in turn. See docs/vortex.md.
#include "simt.h"

#define COLUMN(name, key, a, b, c, d) \
  AES32(name, AES32(name, AES32(name, AES32(name, key, a, 0), b, 1), c, 2), d, 3)

static void encrypt(const uint32_t* in, uint32_t* out) {
  const uint32_t* key = ARGUMENTS->round_keys;
  uint32_t state[4];
  for (int j = 0; j < 4; ++j) state[j] = in[j] ^ key[j];
  for (uint32_t round = 1; round <= ARGUMENTS->rounds; ++round) {
    const uint32_t old[4] = {state[0], state[1], state[2], state[3]};
    key += 4;
    for (int j = 0; j < 4; ++j) {
      const uint32_t a = old[j], b = old[(j + 1) % 4], c = old[(j + 2) % 4], d = old[(j + 3) % 4];
      state[j] = round < ARGUMENTS->rounds ? COLUMN(aes32esmi, key[j], a, b, c, d)
                                           : COLUMN(aes32esi, key[j], a, b, c, d);
    }
  }
  for (int j = 0; j < 4; ++j) out[j] = state[j];
}

void kernel(void) {
  const uint32_t threads = CSR(VORTEX_CORES) * CSR(VORTEX_WARPS) * CSR(VORTEX_THREADS);
  // All threads of a warp must agree on a branch, so the loop is the same for all of them.
  for (uint32_t first = 0; first < ARGUMENTS->blocks; first += threads) {
    const uint32_t block = first + CSR(VORTEX_THREAD_IN_DEVICE);
    CALL_IF(below(block, ARGUMENTS->blocks), encrypt, ARGUMENTS->in + 16 * block,
            ARGUMENTS->out + 16 * block, 0, 0);
  }
}
