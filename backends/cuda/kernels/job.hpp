// What the host and the kernels agree on.
#pragma once

#include <cstddef>
#include <cstdint>

namespace aesbench::cuda {

// One block, as four little-endian columns. Its alignment makes each access one 128-bit
// instruction.
struct alignas(16) Columns {
  std::uint32_t word[4];
};

// Passed by value, so it lies in constant memory.
struct Job {
  const Columns* in;
  Columns* out;  // never the same as `in`
  std::uint32_t blocks;
  int rounds;
  Columns iv;
  Columns keys[15];  // for decryption, those of the equivalent inverse cipher
};

// One chunk of a burst: see common/segment.hpp.
struct BurstJob {
  const Columns* in;
  Columns* out;  // never the same as `in`
  const Columns* keys;
  Columns* work;
  std::uint32_t segments;
  std::uint32_t sums_at;
  std::uint32_t lane_bits;  // a team has 2^lane_bits lanes
  int rounds;
};

// `burst` is `ttable` with a BurstJob.
enum class Design { ttable, bitsliced, constant, burst };

enum class Operation {
  ecb_encrypt,
  ecb_decrypt,
  cbc_encrypt,
  cbc_decrypt,
  ctr,
  xts_encrypt,
  xts_decrypt,
  gcm_encrypt,
  gcm_decrypt
};

// What makes GHASH's carry-less products.
enum class Multiplier { integer, clmad };

struct Variant {
  Design design = Design::ttable;
  Operation operation = Operation::ecb_encrypt;
  int rounds = 10;
  int tables = 4;  // of `ttable`: 4, or 2 where shared memory is short
  Multiplier multiplier = Multiplier::integer;
};

inline constexpr unsigned warp_threads = 32;
inline constexpr unsigned max_table_threads = 1024;
inline constexpr unsigned table_bytes = 256 * warp_threads * 4;  // with a copy for each bank
inline constexpr unsigned ctr_row_blocks = 256;
inline constexpr unsigned bitsliced_threads = 128;
inline constexpr unsigned bitsliced_blocks = 32;  // for each thread
inline constexpr unsigned bitsliced_key_bytes = 14 * 128 * 4;

// How many lie in shared memory. XTS decryption adds a forward table, or where memory is short,
// gives up one of its two for that.
constexpr int shared_tables(Operation operation, int tables) {
  return operation == Operation::xts_decrypt && tables == 4 ? 5 : tables;
}

// That leaves each 128 registers, for its keys. GHASH by integer products needs more, and gets 168.
constexpr unsigned burst_threads(Operation operation, Multiplier multiplier) {
  const bool gcm = operation == Operation::gcm_encrypt || operation == Operation::gcm_decrypt;
  return gcm && multiplier == Multiplier::integer ? 384 : 512;
}

}  // namespace aesbench::cuda
