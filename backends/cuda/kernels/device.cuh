// The little of CUDA that the kernels use, with plain forms so that the host can run them too.
//
// A kernel is a struct with prepare(), which fills shared memory, and run(). The only barrier lies
// between the two.
#pragma once

#include <vector>

#include "cuda/kernels/job.hpp"

#ifdef __CUDACC__
#define DEVICE __device__ __forceinline__
#define IN_CONSTANT_MEMORY __constant__
#define IN_GLOBAL_MEMORY __device__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#else
#define DEVICE inline
#define IN_CONSTANT_MEMORY
#define IN_GLOBAL_MEMORY
#define UNROLL
#define NO_UNROLL
#endif

namespace aesbench::cuda {

struct Thread {
  unsigned index;  // in its thread block
  unsigned count;
  unsigned block;
  unsigned grid;
  unsigned char* shared;
#ifndef __CUDACC__
  std::vector<unsigned>* shared_reads = nullptr;  // lets a test count bank conflicts
#endif

  DEVICE unsigned lane() const { return index % warp_threads; }
  DEVICE unsigned global_index() const { return block * count + index; }
  DEVICE unsigned global_count() const { return grid * count; }

  // Shared memory has 32-bit addresses of its own.
#ifdef __CUDACC__
  DEVICE unsigned shared_address() const { return __cvta_generic_to_shared(shared); }
  DEVICE std::uint32_t shared_word(unsigned address) const {
    return *static_cast<const std::uint32_t*>(__cvta_shared_to_generic(address));
  }
#else
  unsigned shared_address() const { return 0; }
  std::uint32_t shared_word(unsigned address) const {
    if (shared_reads != nullptr) shared_reads->push_back(address);
    return *reinterpret_cast<const std::uint32_t*>(shared + address);
  }
#endif

  DEVICE Columns& shared_columns(unsigned index) const {
    return reinterpret_cast<Columns*>(shared)[index];
  }
};

// Nibble i of `selector` picks byte i of the result from the eight bytes of `low` and `high`.
DEVICE std::uint32_t pick_bytes(std::uint32_t low, std::uint32_t high, unsigned selector) {
#ifdef __CUDACC__
  return __byte_perm(low, high, selector);
#else
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  const auto byte = [&](int i) {
    return std::uint32_t(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  };
  return byte(0) | byte(1) | byte(2) | byte(3);
#endif
}

// Byte `index` of `word`, times `scale`, plus `base`: one dot product instruction.
DEVICE unsigned scaled_byte(std::uint32_t word, int index, unsigned scale, unsigned base) {
#ifdef __CUDACC__
  return __dp4a(word, scale << 8 * index, base);
#else
  return (word >> 8 * index & 0xff) * scale + base;
#endif
}

// Keeps the compiler from holding on to what it derived from this value earlier.
DEVICE unsigned afresh(unsigned value) {
  asm volatile("" : "+r"(value));
  return value;
}

DEVICE std::uint32_t swap_bytes(std::uint32_t word) { return pick_bytes(word, 0, 0x0123); }

DEVICE Columns operator^(Columns one, const Columns& other) {
  UNROLL for (int i = 0; i < 4; ++i) one.word[i] ^= other.word[i];
  return one;
}

// Over all 128 bits, big-endian.
DEVICE Columns advanced(Columns counter, std::uint32_t blocks) {
  UNROLL for (int i = 3; i >= 0; --i) {
    const std::uint32_t sum = swap_bytes(counter.word[i]) + blocks;
    blocks = sum < blocks ? 1 : 0;
    counter.word[i] = swap_bytes(sum);
  }
  return counter;
}

// The column from which ShiftRows, or its inverse, takes this row.
template <bool Inverse>
DEVICE constexpr int source_column(int column, int row) {
  return (column + (Inverse ? 4 - row : row)) % 4;
}

// A table as device code can hold it.
struct Table {
  std::uint32_t entry[256];
};

template <typename Entries>
constexpr Table rotated_table(const Entries& entries, int row) {
  Table table{};
  for (int i = 0; i < 256; ++i) {
    const std::uint64_t shifted = std::uint64_t{entries[i]} << 8 * row;
    table.entry[i] = static_cast<std::uint32_t>(shifted | shifted >> 32);
  }
  return table;
}

}  // namespace aesbench::cuda
