// The calling convention between the host and a kernel, for C, C++ and assembly.
#ifndef AESBENCH_VORTEX_ABI_H
#define AESBENCH_VORTEX_ABI_H

// Addresses. The tables lie low enough to be a load's offset, which saves an addition a look-up.
#define VORTEX_TABLES 0x40
#define VORTEX_ARGUMENTS 0x7FFFF000
#define VORTEX_STACK_TOP 0xFF000000
#define VORTEX_STACK_BYTES 1024

// CSRs.
#define VORTEX_THREAD_IN_WARP 0xCC0
#define VORTEX_THREAD_IN_CORE 0xCC1
#define VORTEX_THREAD_IN_DEVICE 0xCC2
#define VORTEX_WARP_IN_CORE 0xCC3
#define VORTEX_WARP_IN_DEVICE 0xF14
#define VORTEX_CORE 0xCC5
#define VORTEX_THREADS 0xFC0
#define VORTEX_WARPS 0xFC1
#define VORTEX_CORES 0xFC2
#define VORTEX_CYCLES 0xC00
#define VORTEX_INSTRUCTIONS 0xC02
#define VORTEX_HIGH_HALF 0x80

#ifndef __ASSEMBLER__
#include <stdint.h>

enum { VORTEX_ECB, VORTEX_CBC, VORTEX_CTR };

// Words are little-endian, so a key's or a block's bytes are in FIPS 197's order.
struct VortexArguments {
  uint32_t mode;
  uint32_t inverse;  // 1 for ECB and CBC decryption; CTR runs the forward cipher both ways
  uint32_t rounds;
  uint32_t blocks;
  uint32_t in;  // the IV also stands in the 16 bytes before this address
  uint32_t out;
  uint32_t hybrid;  // the paper's kernels: expand the key with `rori`
  uint32_t reserved;
  uint32_t iv[4];
  uint32_t key[8];
  uint32_t round_keys[60];  // in the order of use; if `inverse`, the equivalent inverse cipher's
};

// All but `sbox` are for the direction that `inverse` names.
struct VortexTables {
  uint8_t sbox[256];
  uint8_t last_round[256];
  uint8_t columns[256][4];   // what a byte in row 0 adds to its column in one round
  uint32_t rotated[256][4];  // the same as a word, for a byte in each of the four rows
};

// The paper's SHA-256 experiment, at the same address.
struct VortexHashArguments {
  uint32_t messages_per_thread;
  uint32_t message_bytes;
  uint32_t padded_bytes;  // from one message to the next
  uint32_t in;
  uint32_t out;
};

#endif
#endif
