// What the two kernels of Adams et al. share: key expansion by one thread of each core, a
// contiguous run of blocks for each thread, and the modes. The includer defines the four functions
// that are declared first.
#include <stddef.h>

#include "simt.h"

typedef union {
  uint8_t bytes[16];
  uint32_t columns[4];
} Block;

typedef union {
  uint8_t bytes[4];
  uint32_t word;
} Column;

typedef struct {
  uint32_t rounds;
  uint32_t words[60];
} Schedule;

void* memcpy(void* destination, const void* source, size_t bytes);

INLINE uint32_t sub_word(uint32_t word);
INLINE uint32_t inverse_mix_column(uint32_t word);
// Every round after the first key addition.
INLINE void encrypt_rounds(Block* state, const uint32_t* keys, uint32_t rounds);
INLINE void decrypt_rounds(Block* state, const uint32_t* keys, uint32_t rounds);

INLINE void add_columns(Block* state, const uint32_t* columns) {
  for (int i = 0; i < 4; ++i) state->columns[i] ^= columns[i];
}

INLINE uint32_t rotate_word(uint32_t word, int hybrid) {
  if (hybrid) return RORI(word, 8);
  const Column old = {.word = word};
  return (Column){{old.bytes[1], old.bytes[2], old.bytes[3], old.bytes[0]}}.word;
}

INLINE void expand_words(uint32_t* words, uint32_t key_words, int hybrid) {
  static const uint8_t round_constants[] = {0, 1, 2, 4, 8, 16, 32, 64, 128, 0x1b, 0x36};
  for (uint32_t i = 0; i < key_words; ++i) words[i] = ARGUMENTS->key[i];
  for (uint32_t i = key_words; i < 4 * (key_words + 7); ++i) {
    uint32_t word = words[i - 1];
    if (i % key_words == 0) {
      word = sub_word(rotate_word(word, hybrid)) ^ round_constants[i / key_words];
    } else if (key_words == 8 && i % key_words == 4) {
      word = sub_word(word);
    }
    words[i] = words[i - key_words] ^ word;
  }
}

// The paper's key length is a constant, so each length gets its own code here.
INLINE void expand_any_length(Schedule* schedule, int hybrid) {
  if (schedule->rounds == 14) {
    expand_words(schedule->words, 8, hybrid);
  } else if (schedule->rounds == 12) {
    expand_words(schedule->words, 6, hybrid);
  } else {
    expand_words(schedule->words, 4, hybrid);
  }
}

static void expand_key(void* destination) {
  Schedule* schedule = destination;
  const uint32_t rounds = schedule->rounds = ARGUMENTS->rounds;
  if (ARGUMENTS->hybrid) {
    expand_any_length(schedule, 1);
  } else {
    expand_any_length(schedule, 0);
  }
  if (!ARGUMENTS->inverse) return;
  for (uint32_t* key = schedule->words + 4; key != schedule->words + 4 * rounds; key += 4) {
    for (int i = 0; i < 4; ++i) key[i] = inverse_mix_column(key[i]);
  }
}

// `before` and `after`, unless null, are added to the cipher's input and output.
INLINE void encrypt_block(const Schedule* schedule, const Block* in, Block* out,
                          const Block* before, const Block* after) {
  Block state;
  memcpy(&state, in, sizeof state);
  if (before) add_columns(&state, before->columns);
  add_columns(&state, schedule->words);
  encrypt_rounds(&state, schedule->words, schedule->rounds);
  if (after) add_columns(&state, after->columns);
  memcpy(out, &state, sizeof state);
}

static void encrypt(const Schedule* schedule, const Block* in, Block* out, const Block* after) {
  encrypt_block(schedule, in, out, NULL, after);
}

static void decrypt(const Schedule* schedule, const Block* in, Block* out, const Block* after) {
  Block state;
  memcpy(&state, in, sizeof state);
  add_columns(&state, schedule->words + 4 * schedule->rounds);
  decrypt_rounds(&state, schedule->words, schedule->rounds);
  if (after) add_columns(&state, after->columns);
  memcpy(out, &state, sizeof state);
}

__attribute__((noinline)) static void encrypt_chained(const Schedule* schedule, const Block* in,
                                                      Block* out, const Block* before) {
  encrypt_block(schedule, in, out, before, NULL);
}

static void encrypt_cbc(void* schedule) {
  const Block* in = (const Block*)ARGUMENTS->in;
  Block* out = (Block*)ARGUMENTS->out;
  const Block* previous = in - 1;
  for (const Block* end = in + ARGUMENTS->blocks; in != end; previous = out++) {
    encrypt_chained(schedule, in++, out, previous);
  }
}

// Adds to the big-endian word at `word`, and carries into those before it, back to `first`.
static void add_to_counter(uint8_t* word, uint32_t amount, const uint8_t* first) {
  const uint32_t sum = ((uint32_t)word[0] << 24 | word[1] << 16 | word[2] << 8 | word[3]) + amount;
  for (int i = 0; i < 4; ++i) word[i] = sum >> (24 - 8 * i);
  if (word != first) CALL_IF(below(sum, amount), add_to_counter, word - 4, 1, first, 0);
}

static void run_share(const Schedule* schedule, uint32_t share) {
  const uint32_t first = CSR(VORTEX_THREAD_IN_DEVICE) * share;
  const Block* in = (const Block*)ARGUMENTS->in + first;
  const Block* const end = in + share;
  const uint32_t limit = (uint32_t)((const Block*)ARGUMENTS->in + ARGUMENTS->blocks);
  Block* out = (Block*)ARGUMENTS->out + first;
  if (ARGUMENTS->mode == VORTEX_CTR) {
    Block counter;
    memcpy(&counter, ARGUMENTS->iv, sizeof counter);
    add_to_counter(counter.bytes + 12, first, counter.bytes);
    for (; in != end; ++in, ++out) {
      CALL_IF(below((uint32_t)in, limit), encrypt, schedule, &counter, out, in);
      add_to_counter(counter.bytes + 12, 1, counter.bytes);
    }
  } else if (ARGUMENTS->mode == VORTEX_CBC) {
    for (; in != end; ++in, ++out)
      CALL_IF(below((uint32_t)in, limit), decrypt, schedule, in, out, in - 1);
  } else {
    const __typeof__(&encrypt) cipher = ARGUMENTS->inverse ? decrypt : encrypt;
    for (; in != end; ++in, ++out)
      CALL_IF(below((uint32_t)in, limit), cipher, schedule, in, out, NULL);
  }
}

// With no blocks, core 0 expands the key and stops: the paper's key-expansion experiment.
void kernel(void) {
  const uint32_t core = CSR(VORTEX_CORE);
  const uint32_t core_threads = CSR(VORTEX_WARPS) * CSR(VORTEX_THREADS);
  const uint32_t blocks = ARGUMENTS->blocks;
  const uint32_t share = divide_up(blocks, CSR(VORTEX_CORES) * core_threads);
  const int serial = ARGUMENTS->mode == VORTEX_CBC && !ARGUMENTS->inverse;
  if (core != 0 && (serial || core * core_threads * share >= blocks)) return;

  Schedule schedule;
  const int leader = CSR(VORTEX_WARP_IN_CORE) == 0;
  if (leader) call_on_threads(&schedule, expand_key, 1);
  if (blocks == 0) return;
  if (serial) {
    if (leader) call_on_threads(&schedule, encrypt_cbc, 1);
    return;
  }
  barrier();
  run_share(on_other_stack(&schedule, -(int)CSR(VORTEX_THREAD_IN_CORE)), share);
}
