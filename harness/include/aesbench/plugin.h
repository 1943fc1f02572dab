// Your own AES under aesbench: a shared library that defines `aesbench_plugin`.
//
//     cc -O2 -shared -fPIC mine.c -o mine.so
//     aesbench --backend plugin --set plugin.library=./mine.so
//
// Later versions only add members at the end of `aesbench_plugin`, `aesbench_key`, `aesbench_about`
// and `aesbench_cost`, so a built plug-in keeps working.
#ifndef AESBENCH_PLUGIN_H
#define AESBENCH_PLUGIN_H

// NOLINTBEGIN: this is C.
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define AESBENCH_PLUGIN_VERSION 2

// What a function returns. Any other number is a failure, and the row quotes it.
enum {
  AESBENCH_OK = 0,
  AESBENCH_WRONG_TAG = 1001,   // aesbench then zeroes the output
  AESBENCH_UNSUPPORTED = 1002  // a corner that you leave out, such as an IV length or a direction
};

enum {
  AESBENCH_ECB = 1 << 0,
  AESBENCH_CBC = 1 << 1,
  AESBENCH_CTR = 1 << 2,  // it counts over all 128 bits, big-endian
  AESBENCH_CFB = 1 << 3,  // of whole blocks: CFB128
  AESBENCH_OFB = 1 << 4,
  AESBENCH_XTS = 1 << 5,  // a message is one data unit, with ciphertext stealing
  AESBENCH_GCM = 1 << 6,
  AESBENCH_CCM = 1 << 7,      // an IV of 7 to 13 bytes, and a tag of an even length
  AESBENCH_GCM_SIV = 1 << 8,  // RFC 8452: an IV of 12 bytes, and a tag of 16
  // As in ESP: whole blocks, and a tag that is the first 12 or 16 bytes of the HMAC of the
  // additional data, IV and ciphertext.
  AESBENCH_CBC_HMAC_SHA256 = 1 << 9,
  AESBENCH_CHACHA20_POLY1305 = 1 << 10  // RFC 8439: AESBENCH_256, an IV of 12 bytes, a tag of 16
};
enum { AESBENCH_128 = 1 << 0, AESBENCH_192 = 1 << 1, AESBENCH_256 = 1 << 2 };
enum { AESBENCH_CPU = 0, AESBENCH_GPU = 1, AESBENCH_FPGA = 2 };

struct aesbench_key {
  uint32_t mode;
  uint32_t decrypt;     // 0 or 1
  const uint8_t* data;  // XTS: the data's key, then the tweak's. CBC-HMAC: AES's, then 32 bytes
  size_t bytes;
};

// A whole message. Nothing is padded, and only a message that has a tag may be empty.
// The modes from AESBENCH_GCM on have one.
struct aesbench_message {
  uint32_t mode;  // this and `decrypt` are as in its key
  uint32_t decrypt;
  const uint8_t* iv;  // none for ECB, any length for GCM, or else as above or 16 bytes
  size_t iv_bytes;
  const uint8_t* aad;  // additional data, where there is a tag
  size_t aad_bytes;
  const uint8_t* in;  // equal to `out` or apart from it, at any alignment
  uint8_t* out;
  size_t bytes;
  uint8_t* tag;  // 4 to 16 bytes: write it when encrypting, or else check it
  size_t tag_bytes;
};

// These are read after `start` returns, so they cannot lie on its stack.
struct aesbench_about {
  const char* version;      // of your library, for each row
  const char* device;       // the name of your GPU or FPGA
  const char* unavailable;  // why it cannot run here, if it cannot
};

// What the device cannot tell stays 0.
struct aesbench_cost {
  double kernel_seconds;  // on the device alone, launch included
  double launch_seconds;
  double copy_seconds;
  uint64_t cycles;
  double clock_hz;
};

// Calls on different states may come from several threads at once.
struct aesbench_plugin {
  uint32_t version;    // AESBENCH_PLUGIN_VERSION
  const char* name;    // 1 to 32 letters, digits, '-' and '_'; rows show plugin:NAME
  uint32_t modes;      // such as AESBENCH_CTR | AESBENCH_GCM
  size_t state_bytes;  // for each key, at most 1 MiB: aligned to 64 bytes, and wiped afterwards
  int (*set_key)(void* state, const struct aesbench_key* key);
  int (*process)(void* state, const struct aesbench_message* message);

  // The rest is optional.

  uint32_t key_sizes;  // such as AESBENCH_256; by default all
  uint32_t device;     // with AESBENCH_CPU, the calling thread does the work, unless it submits

  // Runs once, before all else.
  void (*start)(struct aesbench_about* about);

  // Frees what a successful `set_key` took.
  void (*clear_key)(void* state);

  // Takes 1 to 65,536 messages of one mode and direction, each under its state, and returns when
  // all are done. `authentic` arrives as ones; put a 0 for each wrong tag, and return AESBENCH_OK.
  int (*process_burst)(void* const* states, const struct aesbench_message* messages,
                       uint8_t* authentic, size_t count);

  // For a GPU or FPGA: what the last finished call cost. `state` is that of its first message.
  void (*last_cost)(void* state, struct aesbench_cost* cost);

  // From version 2, for a device that works while the caller goes on. These two take the place of
  // `process` and `process_burst`, and let --depth keep several bursts in flight.

  // As `process_burst`, but it may return before the work is done. The arrays and all that they
  // point to are yours until the burst's `wait_burst` returns. If it fails, none follows.
  int (*submit_burst)(void* const* states, const struct aesbench_message* messages,
                      uint8_t* authentic, size_t count);

  // Returns when that burst is done, or has failed for good. It gets the arguments that
  // `submit_burst` got. Each thread waits for its own bursts, oldest first.
  int (*wait_burst)(void* const* states, const struct aesbench_message* messages,
                    uint8_t* authentic, size_t count);
};

__attribute__((visibility("default"))) extern const struct aesbench_plugin aesbench_plugin;

#ifdef __cplusplus
}
#endif
// NOLINTEND
#endif
