// The SHA-256 kernels of Adams et al.: FIPS 180-4 as written, a 64-word schedule on the stack and
// input read by bytes. SHA256_hybrid rotates with `rori`; SHA256_native has the sigma instructions.
#include "simt.h"

#define HASH ((const struct VortexHashArguments*)VORTEX_ARGUMENTS)

#ifdef SHA256_hybrid
#define ROTATE(word, amount) RORI(word, amount)
#else
#define ROTATE(word, amount) ((word) >> (amount) | (word) << (32 - (amount)))
#endif

#ifdef SHA256_native
#define DEFINE_SIGMA(name, formula)                       \
  INLINE uint32_t name(uint32_t x) {                      \
    __asm__("sha256" #name " %0, %1" : "=r"(x) : "r"(x)); \
    return x;                                             \
  }
#else
#define DEFINE_SIGMA(name, formula) \
  INLINE uint32_t name(uint32_t x) { return formula; }
#endif

DEFINE_SIGMA(sum0, ROTATE(x, 2) ^ ROTATE(x, 13) ^ ROTATE(x, 22))
DEFINE_SIGMA(sum1, ROTATE(x, 6) ^ ROTATE(x, 11) ^ ROTATE(x, 25))
DEFINE_SIGMA(sig0, ROTATE(x, 7) ^ ROTATE(x, 18) ^ x >> 3)
DEFINE_SIGMA(sig1, ROTATE(x, 17) ^ ROTATE(x, 19) ^ x >> 10)

// The first 32 bits of the fractions of square and cube roots of primes, folded by the compiler.
#define FRACTION(root) (uint32_t)(uint64_t)((root)*0x1p32)
#define SQUARE(prime) FRACTION(__builtin_sqrt(prime))
#define CUBE(prime) FRACTION(__builtin_cbrt(prime))
#define EACH(f, a, b, c, d, e, g, h, i) f(a), f(b), f(c), f(d), f(e), f(g), f(h), f(i)

static const uint32_t initial_hash[8] = {EACH(SQUARE, 2, 3, 5, 7, 11, 13, 17, 19)};
static const uint32_t round_constants[64] = {
    EACH(CUBE, 2, 3, 5, 7, 11, 13, 17, 19),
    EACH(CUBE, 23, 29, 31, 37, 41, 43, 47, 53),
    EACH(CUBE, 59, 61, 67, 71, 73, 79, 83, 89),
    EACH(CUBE, 97, 101, 103, 107, 109, 113, 127, 131),
    EACH(CUBE, 137, 139, 149, 151, 157, 163, 167, 173),
    EACH(CUBE, 179, 181, 191, 193, 197, 199, 211, 223),
    EACH(CUBE, 227, 229, 233, 239, 241, 251, 257, 263),
    EACH(CUBE, 269, 271, 277, 281, 283, 293, 307, 311),
};

INLINE void store_big_endian(uint8_t* bytes, uint32_t word) {
  for (int i = 0; i < 4; ++i) bytes[i] = word >> (24 - 8 * i);
}

INLINE void compress(uint32_t* hash, const uint8_t* chunk) {
  uint32_t schedule[64];
  for (int t = 0; t < 64; ++t) {
    if (t < 16) {
      const uint8_t* bytes = chunk + 4 * t;
      schedule[t] = (uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
    } else {
      schedule[t] =
          sig1(schedule[t - 2]) + schedule[t - 7] + sig0(schedule[t - 15]) + schedule[t - 16];
    }
  }
  uint32_t v[8];
  for (int i = 0; i < 8; ++i) v[i] = hash[i];
  for (int t = 0; t < 64; ++t) {
    const uint32_t choice = (v[4] & v[5]) ^ (~v[4] & v[6]);
    const uint32_t majority = (v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]);
    const uint32_t first = v[7] + sum1(v[4]) + choice + round_constants[t] + schedule[t];
    const uint32_t second = sum0(v[0]) + majority;
    for (int i = 7; i > 0; --i) v[i] = v[i - 1];
    v[4] += first;
    v[0] = first + second;
  }
  for (int i = 0; i < 8; ++i) hash[i] += v[i];
}

static void hash_message(uint8_t* message, uint8_t* digest) {
  const uint32_t bytes = HASH->message_bytes;
  const uint32_t padded = HASH->padded_bytes;
  message[bytes] = 0x80;
  for (uint32_t i = bytes + 1; i < padded - 4; ++i) message[i] = 0;
  store_big_endian(message + padded - 4, 8 * bytes);

  uint32_t hash[8];
  for (int i = 0; i < 8; ++i) hash[i] = initial_hash[i];
  for (uint32_t done = 0; done < padded; done += 64) compress(hash, message + done);
  for (int i = 0; i < 8; ++i) store_big_endian(digest + 4 * i, hash[i]);
}

void kernel(void) {
  const uint32_t count = HASH->messages_per_thread;
  const uint32_t first = CSR(VORTEX_THREAD_IN_DEVICE) * count;
  for (uint32_t i = 0; i < count; ++i) {
    hash_message((uint8_t*)HASH->in + (first + i) * HASH->padded_bytes,
                 (uint8_t*)HASH->out + 32 * (first + i));
  }
}
