// Our work split and schedule for one message of ECB, CBC or CTR.
//
// Each core takes a contiguous part of the message and its threads take neighbouring blocks, so
// every line is read from DRAM once. Each stored word is a DRAM request of its own, and cores that
// all store a block at once stall on the one port; so a pass stores the previous pass's output, and
// loads the next one's input, a word at a time between its rounds.
//
// Memory accesses are volatile so that the compiler keeps this order.
#include "rounds.h"

enum Operation { ECB_ENCRYPT, ECB_DECRYPT, CBC_DECRYPT, CTR };
enum { PASS_WORDS = 4 * LANES };

INLINE int is_inverse(enum Operation operation) {
  return operation == ECB_DECRYPT || operation == CBC_DECRYPT;
}

// Whether the cipher's output is added to a block of the input.
INLINE int is_masked(enum Operation operation) {
  return operation == CBC_DECRYPT || operation == CTR;
}

INLINE const Word* mask_of(enum Operation operation, const Word* in) {
  return operation == CBC_DECRYPT ? in - 4 : in;
}

// The IV plus `index`, over 128 bits.
INLINE void make_counter(uint32_t* counter, uint32_t index) {
  UNROLLED for (int j = 3; j >= 0; --j) {
    const uint32_t sum = swap_bytes(ARGUMENTS->iv[j]) + index;
    counter[j] = swap_bytes(sum);
    index = below(sum, index);
  }
}

// `passes` times LANES blocks from block `first`, with the core's other threads in between.
INLINE void stream(enum Operation operation, int rounds, uint32_t first, uint32_t passes) {
  // The stack is in shared memory, where a load never queues behind stores.
  Word keys[60];
  UNROLLED for (int i = 0; i < 4 * (rounds + 1); i += 4) {
    const Word* from = ARGUMENTS->round_keys + i;
    const uint32_t key[4] = {from[0], from[1], from[2], from[3]};
    UNROLLED for (int j = 0; j < 4; ++j) keys[i + j] = key[j];
  }

  // A launch is too short for the counter's low word to wrap twice, so the rest has two values.
  Word counter_tops[2][4];
  const uint32_t low_start = swap_bytes(ARGUMENTS->iv[3]);
  if (operation == CTR) {
    uint32_t wrapped[4];
    make_counter(wrapped, 0 - low_start);
    UNROLLED for (int j = 0; j < 3; ++j) {
      counter_tops[0][j] = ARGUMENTS->iv[j] ^ keys[j];
      counter_tops[1][j] = wrapped[j] ^ keys[j];
    }
  }

  const uint32_t stride = PASS_WORDS * CSR(VORTEX_WARPS) * CSR(VORTEX_THREADS);
  const Word* in = (const Word*)ARGUMENTS->in + 4 * first;
  // Used once a pass, so not worth a register each.
  const Word* volatile const end = in + passes * stride;
  const volatile uint32_t to_output = ARGUMENTS->out - ARGUMENTS->in;
  const volatile uint32_t low_base = low_start - ARGUMENTS->in / 16;

  // The first pass has no output before it, and stores into `unused`.
  Word unused[PASS_WORDS];
  Word* out = unused;
  const Word* masks = unused;
  uint32_t input[PASS_WORDS];
  uint32_t output[PASS_WORDS];
  UNROLLED for (int i = 0; i < PASS_WORDS; ++i) {
    if (operation != CTR) input[i] = in[i];
    output[i] = 0;
  }

  do {
    uint32_t state[PASS_WORDS];
    if (operation == CTR) {
      const uint32_t low = low_base + (uint32_t)in / 16;
      const uint32_t key = keys[3];
      UNROLLED for (int lane = 0; lane < LANES; ++lane) {
        const Word* top = counter_tops[below(low + lane, low_start)];
        UNROLLED for (int j = 0; j < 3; ++j) state[4 * lane + j] = top[j];
        state[4 * lane + 3] = swap_bytes(low + lane) ^ key;
      }
    } else {
      const uint32_t key[4] = {keys[0], keys[1], keys[2], keys[3]};
      UNROLLED for (int i = 0; i < PASS_WORDS; ++i) state[i] = input[i] ^ key[i % 4];
    }
    uint32_t mask = is_masked(operation) ? masks[0] : 0;
    // The last pass loads ahead too. The output follows the input, so there is memory to read.
    in += stride;

    UNROLLED for (int round = 1; round <= rounds; ++round) {
      one_round(state, LANES, keys + 4 * round, is_inverse(operation), round == rounds);
      UNROLLED for (int i = 0; i < PASS_WORDS; ++i) {
        if (round != 1 + i * rounds / PASS_WORDS) continue;
        out[i] = output[i] ^ mask;
        if (is_masked(operation) && i + 1 < PASS_WORDS) mask = masks[i + 1];
        if (operation != CTR) input[i] = in[i];
      }
    }

    UNROLLED for (int i = 0; i < PASS_WORDS; ++i) output[i] = state[i];
    masks = mask_of(operation, in - stride);
    out = (Word*)((uint32_t)(in - stride) + to_output);
  } while (in != end);

  UNROLLED for (int i = 0; i < PASS_WORDS; ++i) out[i] =
      output[i] ^ (is_masked(operation) ? masks[i] : 0);
}

INLINE void single_block(enum Operation operation, uint32_t index) {
  const Word* in = (const Word*)ARGUMENTS->in + 4 * index;
  Word* out = (Word*)ARGUMENTS->out + 4 * index;
  uint32_t state[4];
  uint32_t mask[4];
  if (operation == CTR) make_counter(state, index);
  UNROLLED for (int j = 0; j < 4; ++j) {
    if (operation != CTR) state[j] = in[j];
    mask[j] = is_masked(operation) ? mask_of(operation, in)[j] : 0;
  }
  cipher(state, ARGUMENTS->round_keys, ARGUMENTS->rounds, is_inverse(operation));
  UNROLLED for (int j = 0; j < 4; ++j) out[j] = state[j] ^ mask[j];
}

// CBC encryption has one block at a time, so four threads take a column each, with their part of
// every round key in registers, and trade columns through their stacks.
INLINE void chain_by_columns(int rounds) {
  const int own = CSR(VORTEX_THREAD_IN_WARP);
  uint32_t keys[15];
  UNROLLED for (int round = 0; round <= rounds; ++round) keys[round] =
      ((const Word*)ARGUMENTS->round_keys)[4 * round + own];
  Word shown;
  const Word* others[4];
  UNROLLED for (int j = 1; j < 4; ++j) others[j] = on_other_stack(&shown, ((own + j) & 3) - own);

  const Word* in = (const Word*)ARGUMENTS->in + own;
  const Word* const end = in + 4 * ARGUMENTS->blocks;
  Word* out = (Word*)ARGUMENTS->out + own;
  uint32_t state = in[-4];
  uint32_t input = *in;
  do {
    state ^= input ^ keys[0];
    input = *(in += 4);
    UNROLLED for (int round = 1; round <= rounds; ++round) {
      shown = state;
      const uint32_t b = *others[1], c = *others[2], d = *others[3];
      state = column(keys[round], state, b, c, d, 0, round == rounds);
    }
    *out = state;
    out += 4;
  } while (in != end);
}

// The same for warps of fewer than four threads.
static void cbc_encrypt_any(void* unused) {
  (void)unused;
  const Word* in = (const Word*)ARGUMENTS->in;
  Word* out = (Word*)ARGUMENTS->out;
  uint32_t state[4] = {in[-4], in[-3], in[-2], in[-1]};
  for (const Word* end = in + 4 * ARGUMENTS->blocks; in != end; in += 4, out += 4) {
    UNROLLED for (int j = 0; j < 4; ++j) state[j] ^= in[j];
    cipher(state, ARGUMENTS->round_keys, ARGUMENTS->rounds, 0);
    UNROLLED for (int j = 0; j < 4; ++j) out[j] = state[j];
  }
}

// `dump` picks a case's functions by these names.
// clang-format off
#define DEFINE_OPERATION(name, operation)                                                          \
  static void name##_128(uint32_t first, uint32_t passes) { stream(operation, 10, first, passes); } \
  static void name##_192(uint32_t first, uint32_t passes) { stream(operation, 12, first, passes); } \
  static void name##_256(uint32_t first, uint32_t passes) { stream(operation, 14, first, passes); } \
  static void name##_any(uint32_t index) { single_block(operation, index); }

DEFINE_OPERATION(ecb_encrypt, ECB_ENCRYPT)
DEFINE_OPERATION(ecb_decrypt, ECB_DECRYPT)
DEFINE_OPERATION(cbc_decrypt, CBC_DECRYPT)
DEFINE_OPERATION(ctr_encrypt, CTR)

static void cbc_encrypt_128(void* unused) { (void)unused; chain_by_columns(10); }
static void cbc_encrypt_192(void* unused) { (void)unused; chain_by_columns(12); }
static void cbc_encrypt_256(void* unused) { (void)unused; chain_by_columns(14); }
// clang-format on

static const struct {
  void (*streams[3])(uint32_t first, uint32_t passes);
  void (*single_block)(uint32_t index);
} operations[] = {
    [ECB_ENCRYPT] = {{ecb_encrypt_128, ecb_encrypt_192, ecb_encrypt_256}, ecb_encrypt_any},
    [ECB_DECRYPT] = {{ecb_decrypt_128, ecb_decrypt_192, ecb_decrypt_256}, ecb_decrypt_any},
    [CBC_DECRYPT] = {{cbc_decrypt_128, cbc_decrypt_192, cbc_decrypt_256}, cbc_decrypt_any},
    [CTR] = {{ctr_encrypt_128, ctr_encrypt_192, ctr_encrypt_256}, ctr_encrypt_any},
};

static void (*const chains[])(void*) = {cbc_encrypt_128, cbc_encrypt_192, cbc_encrypt_256};

void kernel(void) {
  const uint32_t threads = CSR(VORTEX_THREADS);
  const uint32_t key_size = ARGUMENTS->rounds / 2 - 5;
  const uint32_t mode = ARGUMENTS->mode;
  if (mode == VORTEX_CBC && !ARGUMENTS->inverse) {
    if (CSR(VORTEX_WARP_IN_DEVICE) != 0) return;
    return threads >= 4 ? call_on_threads(0, chains[key_size], 4)
                        : call_on_threads(0, cbc_encrypt_any, 1);
  }
  const enum Operation operation = mode == VORTEX_CTR   ? CTR
                                   : mode == VORTEX_CBC ? CBC_DECRYPT
                                                        : ARGUMENTS->inverse;

  // A core's part is whole cache lines.
  const uint32_t blocks = ARGUMENTS->blocks;
  const uint32_t part = 4 * divide_up(blocks, 4 * CSR(VORTEX_CORES));
  uint32_t next = CSR(VORTEX_CORE) * part;
  if (next >= blocks) return;
  const uint32_t end = next + part < blocks ? next + part : blocks;

  const uint32_t core_threads = CSR(VORTEX_WARPS) * threads;
  // Unrolled code pays for its cache misses and its copy of the keys from a few blocks a thread.
  if (end - next >= 4 * core_threads) {
    const uint32_t passes = (end - next) / (LANES * core_threads);
    operations[operation].streams[key_size](next + LANES * CSR(VORTEX_THREAD_IN_CORE), passes);
    next += passes * LANES * core_threads;
  }
  for (next += CSR(VORTEX_WARP_IN_CORE) * threads; next < end; next += core_threads) {
    const uint32_t index = next + CSR(VORTEX_THREAD_IN_WARP);
    CALL_IF(below(index, end), operations[operation].single_block, index, 0, 0, 0);
  }
}
