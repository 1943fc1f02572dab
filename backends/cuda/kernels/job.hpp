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

enum class Design { ttable, bitsliced, constant };
enum class Operation { ecb_encrypt, ecb_decrypt, cbc_encrypt, cbc_decrypt, ctr };

struct Variant {
  Design design = Design::ttable;
  Operation operation = Operation::ecb_encrypt;
  int rounds = 10;
  int tables = 4;  // of `ttable`: 4, or 2 where shared memory is short
};

inline constexpr unsigned warp_threads = 32;
inline constexpr unsigned max_table_threads = 1024;
inline constexpr unsigned table_bytes = 256 * warp_threads * 4;  // with a copy for each bank
inline constexpr unsigned ctr_row_blocks = 256;
inline constexpr unsigned bitsliced_threads = 128;
inline constexpr unsigned bitsliced_blocks = 32;  // for each thread
inline constexpr unsigned bitsliced_key_bytes = 14 * 128 * 4;

}  // namespace aesbench::cuda
