// The calling convention of our burst kernels, which also run XTS and GCM. Unlike abi.h, it is not
// for users' programs, and may change.
//
// Each thread works along a tape of tasks, in place. The threads of a warp take their tasks side by
// side, as a group. Fields marked "same" are equal in a group, and only those decide a branch.
#ifndef AESBENCH_VORTEX_BURST_ABI_H
#define AESBENCH_VORTEX_BURST_ABI_H

#include <stdint.h>

#define VORTEX_KEYS 0x40000000

enum VortexOperation {
  VORTEX_ECB_ENCRYPT,
  VORTEX_ECB_DECRYPT,
  VORTEX_CBC_ENCRYPT,
  VORTEX_CBC_DECRYPT,  // leaves its output one block lower, from the task's `iv`
  VORTEX_CTR32,        // counts in the low word alone
  VORTEX_XTS_ENCRYPT,
  VORTEX_XTS_DECRYPT,
  VORTEX_GCM,
};

// At VORTEX_ARGUMENTS. The forward cipher's VortexTables follow those of the direction in use.
struct VortexBurstArguments {
  uint32_t operation;
  uint32_t rounds;
  uint32_t warps;  // those with work, numbered across the cores first
  uint32_t tapes;  // a VortexTapes for each
  uint32_t opens;  // GCM: decrypt
  uint32_t hash_by_table;
  uint32_t tweak_powers;  // XTS: the VortexPowers of x
};

struct VortexTapes {
  uint32_t first;   // thread 0's
  uint32_t stride;  // to the next thread's
  uint32_t bytes;
  uint32_t threads;
};

enum { VORTEX_NEW_KEYS = 1, VORTEX_STEALS = 2 };

// Its text follows it, and then the next task.
struct VortexTask {
  uint32_t key;       // the address of the key's record
  uint32_t bytes;     // of its own text
  uint16_t blocks;    // same: the group's longest text, in whole passes
  uint8_t flags;      // same
  uint8_t digits;     // same: a bit for each digit of `exponent` that any thread needs
  uint32_t exponent;  // XTS: the blocks before this piece. GCM: the hashed blocks after it
  uint32_t iv[4];     // GCM leaves the piece's share of the tag here
};

// A long IV follows it, then what is hashed. Both have zeros in front up to the group's longest,
// which leave a hash as it is.
struct VortexGcmTask {
  struct VortexTask task;
  uint32_t lengths[4];   // the block that ends the message's hash
  uint16_t iv_blocks;    // same
  uint16_t hash_blocks;  // same
  uint32_t text;         // from the start of this task
  uint32_t next;         // same, likewise
  uint32_t first_block;  // of the message's text
};

// Field elements are POLYVAL's, as in common/ghash.hpp.
enum { VORTEX_DIGITS = 8, VORTEX_DIGIT_BITS = 4, VORTEX_HASH_TABLES = 2 };

// A base to the power of each value of each digit.
struct VortexPowers {
  uint32_t of[VORTEX_DIGITS][1 << VORTEX_DIGIT_BITS][4];
};

// A key's record is its round keys, and for XTS the tweak's. This is GCM's.
struct VortexGcmKey {
  uint32_t round_keys[60];
  uint32_t h[4];
  struct VortexPowers powers;
  // Only with `hash_by_table`: H times each value of each byte of a half-word.
  uint32_t multiples[VORTEX_HASH_TABLES][256][4];
};

#endif
