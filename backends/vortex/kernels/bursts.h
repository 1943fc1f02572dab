// A burst of messages under any keys, in any mode: each thread works along its tape of tasks. See
// burst_abi.h.
#include "ghash.h"
#include "passes.h"

#define BURST ((const struct VortexBurstArguments*)VORTEX_ARGUMENTS)

typedef volatile struct VortexTask Task;

struct Tape {
  Task* first;
  Task* end;
};

// The stack is in shared memory, where a load never queues behind stores.
__attribute__((noinline)) static void copy_keys(Word* to, const Word* from, int blocks) {
  for (const Word* const end = from + 4 * blocks; from != end; from += 4, to += 4) {
    const uint32_t key[4] = {from[0], from[1], from[2], from[3]};
    UNROLLED for (int j = 0; j < 4; ++j) to[j] = key[j];
  }
}

// Ones in those bytes of word `j` that are among a block's first `bytes`, from 1 to 16.
INLINE uint32_t first_bytes(uint32_t bytes, uint32_t j) {
  const uint32_t partial = (1U << 8 * (bytes % 4)) - 1;
  return (0 - below(4 * j + 3, bytes)) | ((0 - below(4 * j, bytes)) & partial);
}

// XTS's field is POLYVAL's with all 128 bits reversed.
INLINE void reverse_bits(uint32_t* to, const uint32_t* from) {
  reverse_bytes(to, from);
  UNROLLED for (int j = 0; j < 4; ++j) {
    to[j] = (to[j] & 0x0f0f0f0f) << 4 | (to[j] >> 4 & 0x0f0f0f0f);
    to[j] = (to[j] & 0x33333333) << 2 | (to[j] >> 2 & 0x33333333);
    to[j] = (to[j] & 0x55555555) << 1 | (to[j] >> 1 & 0x55555555);
  }
}

// From the message's first tweak to the task's.
__attribute__((noinline)) static void advance_tweak(uint32_t* tweak, Task* task) {
  uint32_t element[4];
  reverse_bits(element, tweak);
  multiply_by_power(element, (const struct VortexPowers*)BURST->tweak_powers, task);
  reverse_bits(tweak, element);
}

// Ciphertext stealing: the task's text is a message's last whole block, and the rest.
INLINE void steal(const uint32_t* tweak, Task* task, const Word* keys, int inverse) {
  Word* text = (Word*)(task + 1);
  uint32_t tweaks[2][4], state[4];
  UNROLLED for (int j = 0; j < 4; ++j) {
    tweaks[0][j] = tweaks[1][j] = tweak[j];
    state[j] = text[j];
  }
  double_tweak(tweaks[!inverse]);
  UNROLLED for (int step = 0; step < 2; ++step) {
    UNROLLED for (int j = 0; j < 4; ++j) state[j] ^= tweaks[step][j];
    cipher(state, keys, BURST->rounds, inverse);
    UNROLLED for (int j = 0; j < 4; ++j) {
      state[j] ^= tweaks[step][j];
      const uint32_t rest = text[4 + j];
      text[step == 0 ? 4 + j : j] = state[j];
      state[j] ^= (state[j] ^ rest) & first_bytes(task->bytes - 16, j);
    }
  }
}

// What few XTS tasks need, out of the way of the others' registers.
__attribute__((noinline)) static void prepare_rare(uint32_t* tweak, Task* task, const Word* keys) {
  if (task->digits != 0) advance_tweak(tweak, task);
  if ((task->flags & VORTEX_STEALS) == 0) return;
  if (BURST->operation == VORTEX_XTS_DECRYPT) {
    steal(tweak, task, keys, 1);
  } else {
    steal(tweak, task, keys, 0);
  }
}

INLINE void first_tweak(uint32_t* tweak, Task* task, const Word* keys, int rounds, int decrypts) {
  const Word* tweak_keys = keys + 4 * (rounds + 1);
  // The text's first line arrives meanwhile.
  const uint32_t ahead = *(Word*)(task + 1);
  UNROLLED for (int j = 0; j < 4; ++j) tweak[j] ^= tweak_keys[j];
  UNROLLED for (int round = 1; round <= rounds; ++round) {
    one_round(tweak, 1, tweak_keys + 4 * round, decrypts ? FORWARD_IN_DECRYPTION : FORWARD,
              round == rounds);
  }
  __asm__ volatile("" : : "r"(ahead));
  if (__builtin_expect((task->digits | (task->flags & VORTEX_STEALS)) == 0, 1)) return;
  uint32_t in_memory[4] = {tweak[0], tweak[1], tweak[2], tweak[3]};
  prepare_rare(in_memory, task, keys);
  UNROLLED for (int j = 0; j < 4; ++j) tweak[j] = in_memory[j];
}

// Every mode but GCM.
INLINE void run_tape(Operation operation, int rounds, const struct Tape* tape) {
  const int key_blocks = (is_xts(operation) ? 2 : 1) * (rounds + 1);
  Word keys[2 * 60];
  Word unused[4 * LANES];
  struct Pending pending = {.out = unused};
  Task* volatile const end = tape->end;
  Task* task = tape->first;
  do {
    if (__builtin_expect(task->flags & VORTEX_NEW_KEYS, 0)) {
      copy_keys(keys, (const Word*)task->key, key_blocks);
    }
    uint32_t start[4] = {task->iv[0], task->iv[1], task->iv[2], task->iv[3]};
    if (operation == VORTEX_CTR32) start[3] = swap_bytes(start[3]);
    if (operation == VORTEX_CBC_ENCRYPT) {
      flush(operation, &pending);
      pending.out = unused;
      UNROLLED for (int j = 0; j < 4; ++j) pending.words[j] = start[j];
    }
    if (is_xts(operation)) first_tweak(start, task, keys, rounds, is_inverse(operation));
    Word* text = (Word*)(task + 1);
    if (is_xts(operation) && __builtin_expect(task->flags & VORTEX_STEALS, 0)) {
      task = (Task*)(text + 4 * task->blocks);
    } else {
      task = (Task*)run_passes(operation, rounds, keys, text, task->blocks, start, &pending);
    }
  } while (task != end);
  flush(operation, &pending);
}

typedef volatile struct VortexGcmTask GcmTask;

INLINE void hash(uint32_t* result, const Word* in, uint32_t blocks, GcmTask* gcm) {
  const struct VortexGcmKey* key = (const struct VortexGcmKey*)gcm->task.key;
  (BURST->hash_by_table ? hash_by_table : hash_by_products)(result, in, blocks, key);
}

// GCM's J0. The host gives it for an IV of 12 bytes, which then has only zeros to hash.
INLINE void first_counter(uint32_t* counter, GcmTask* gcm) {
  uint32_t hashed[4] = {0};
  if (gcm->iv_blocks != 0) {
    uint32_t element[4];
    hash(element, (const Word*)(gcm + 1), gcm->iv_blocks, gcm);
    reverse_bytes(hashed, element);
  }
  UNROLLED for (int j = 0; j < 4; ++j) counter[j] = gcm->task.iv[j] ^ hashed[j];
}

// Whole passes run past the text's end, where the hash expects zeros and then the lengths.
INLINE void mend_end(Word* text, GcmTask* gcm) {
  const uint32_t bytes = gcm->task.bytes;
  Word* const end = text + 4 * divide_up(bytes, 16);
  const uint32_t last[4] = {end[-4], end[-3], end[-2], end[-1]};
  UNROLLED for (int j = 0; j < 4; ++j) {
    end[j - 4] = last[j] & first_bytes((bytes - 1) % 16 + 1, j);
    end[j] = gcm->lengths[j];
  }
}

// The piece's hash at its place in the message's. The last piece adds the tag's mask.
__attribute__((noinline)) static void share_of_tag(GcmTask* gcm, const Word* keys,
                                                   const uint32_t* counter) {
  uint32_t element[4], share[4];
  hash(element, (const Word*)(gcm + 1) + 4 * gcm->iv_blocks, gcm->hash_blocks, gcm);
  multiply_by_power(element, &((const struct VortexGcmKey*)gcm->task.key)->powers, &gcm->task);
  reverse_bytes(share, element);
  uint32_t mask[4] = {counter[0], counter[1], counter[2], counter[3]};
  cipher(mask, keys, BURST->rounds, 0);
  const uint32_t is_last = 0 - below(gcm->task.exponent, 1);
  UNROLLED for (int j = 0; j < 4; ++j) gcm->task.iv[j] = share[j] ^ (mask[j] & is_last);
}

// The hash is a loop of its own, before or after the cipher's, so that each has all the registers.
INLINE void run_gcm_tape(int rounds, const struct Tape* tape) {
  Word keys[60];
  Word unused[4 * LANES];
  GcmTask* gcm = (GcmTask*)tape->first;
  do {
    if (gcm->task.flags & VORTEX_NEW_KEYS) copy_keys(keys, (const Word*)gcm->task.key, rounds + 1);
    uint32_t counter[4];
    first_counter(counter, gcm);
    if (BURST->opens) share_of_tag(gcm, keys, counter);
    if (gcm->task.blocks != 0) {
      Word* const text = (Word*)((uint32_t)gcm + gcm->text);
      uint32_t start[4] = {counter[0], counter[1], counter[2],
                           swap_bytes(counter[3]) + 1 + gcm->first_block};
      struct Pending pending = {.out = unused};
      run_passes(VORTEX_CTR32, rounds, keys, text, gcm->task.blocks, start, &pending);
      flush(VORTEX_CTR32, &pending);
      if (!BURST->opens) mend_end(text, gcm);
    }
    if (!BURST->opens) share_of_tag(gcm, keys, counter);
    gcm = (GcmTask*)((uint32_t)gcm + gcm->next);
  } while (&gcm->task != tape->end);
}

// `dump` picks a case's functions by these names.
// clang-format off
#define DEFINE_OPERATION(name, operation)                               \
  static void name##_128(void* tape) { run_tape(operation, 10, tape); } \
  static void name##_192(void* tape) { run_tape(operation, 12, tape); } \
  static void name##_256(void* tape) { run_tape(operation, 14, tape); }

DEFINE_OPERATION(ecb_encrypt, VORTEX_ECB_ENCRYPT)
DEFINE_OPERATION(ecb_decrypt, VORTEX_ECB_DECRYPT)
DEFINE_OPERATION(cbc_encrypt, VORTEX_CBC_ENCRYPT)
DEFINE_OPERATION(cbc_decrypt, VORTEX_CBC_DECRYPT)
DEFINE_OPERATION(ctr_encrypt, VORTEX_CTR32)
DEFINE_OPERATION(xts_encrypt, VORTEX_XTS_ENCRYPT)
DEFINE_OPERATION(xts_decrypt, VORTEX_XTS_DECRYPT)

static void gcm_encrypt_128(void* tape) { run_gcm_tape(10, tape); }
static void gcm_encrypt_192(void* tape) { run_gcm_tape(12, tape); }
static void gcm_encrypt_256(void* tape) { run_gcm_tape(14, tape); }
// clang-format on

static void (*const operations[][3])(void*) = {
    [VORTEX_ECB_ENCRYPT] = {ecb_encrypt_128, ecb_encrypt_192, ecb_encrypt_256},
    [VORTEX_ECB_DECRYPT] = {ecb_decrypt_128, ecb_decrypt_192, ecb_decrypt_256},
    [VORTEX_CBC_ENCRYPT] = {cbc_encrypt_128, cbc_encrypt_192, cbc_encrypt_256},
    [VORTEX_CBC_DECRYPT] = {cbc_decrypt_128, cbc_decrypt_192, cbc_decrypt_256},
    [VORTEX_CTR32] = {ctr_encrypt_128, ctr_encrypt_192, ctr_encrypt_256},
    [VORTEX_XTS_ENCRYPT] = {xts_encrypt_128, xts_encrypt_192, xts_encrypt_256},
    [VORTEX_XTS_DECRYPT] = {xts_decrypt_128, xts_decrypt_192, xts_decrypt_256},
    [VORTEX_GCM] = {gcm_encrypt_128, gcm_encrypt_192, gcm_encrypt_256},
};

void kernel(void) {
  const uint32_t warp = CSR(VORTEX_WARP_IN_CORE) * CSR(VORTEX_CORES) + CSR(VORTEX_CORE);
  if (warp >= BURST->warps) return;
  const struct VortexTapes* tapes = (const struct VortexTapes*)BURST->tapes + warp;
  const uint32_t first = tapes->first + CSR(VORTEX_THREAD_IN_WARP) * tapes->stride;
  struct Tape tape = {(Task*)first, (Task*)(first + tapes->bytes)};
  call_on_threads(&tape, operations[BURST->operation][BURST->rounds / 2 - 5], tapes->threads);
}
