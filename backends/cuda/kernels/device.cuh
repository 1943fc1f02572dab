// The little of CUDA that the kernels use, with plain forms so that the host can run them too.
//
// A kernel is a struct with its Argument, prepare(), which fills shared memory, and run(). The only
// barrier lies between the two.
#pragma once

#include <type_traits>
#include <vector>

#include "cuda/kernels/job.hpp"

#ifdef __CUDACC__
#define DEVICE __device__ __forceinline__
#define IN_CONSTANT_MEMORY __constant__
#define IN_GLOBAL_MEMORY __device__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define TOOLKIT_HAS_CLMAD (__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1303)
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

// The upper word of the pair, shifted left by less than 32 bits.
DEVICE std::uint32_t funnel_left(std::uint32_t low, std::uint32_t high, unsigned bits) {
#ifdef __CUDACC__
  return __funnelshift_l(low, high, bits);
#else
  return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) << bits >> 32);
#endif
}

// Spelt out, or nvcc widens the factors first and spends three multiplications.
DEVICE std::uint64_t widening_product(std::uint32_t one, std::uint32_t other) {
#ifdef __CUDACC__
  std::uint64_t product;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(one), "r"(other));
  return product;
#else
  return std::uint64_t{one} * other;
#endif
}

// One half of a carry-less product. No factor may be a constant: ptxas 13.4 is reported to fold
// such a product wrongly.
template <bool High>
DEVICE std::uint64_t clmad([[maybe_unused]] std::uint64_t one,
                           [[maybe_unused]] std::uint64_t other) {
  std::uint64_t half = 0;
#ifndef __CUDACC__
  for (; other != 0; other &= other - 1) {
    const int bit = __builtin_ctzll(other);
    half ^= High ? one >> 1 >> (63 - bit) : one << bit;
  }
#elif TOOLKIT_HAS_CLMAD && __CUDA_ARCH__ >= 800
  if constexpr (High) {
    asm("clmad.hi.u64 %0, %1, %2, 0;" : "=l"(half) : "l"(one), "l"(other));
  } else {
    asm("clmad.lo.u64 %0, %1, %2, 0;" : "=l"(half) : "l"(one), "l"(other));
  }
#else
  __trap();  // the host never launches this, as Properties::has_clmad is false
#endif
  return half;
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

DEVICE void add_atomically(Columns& sum, const Columns& part) {
#ifdef __CUDACC__
  UNROLL for (int i = 0; i < 4; i += 2) {
    atomicXor(reinterpret_cast<unsigned long long*>(&sum.word[i]),
              static_cast<unsigned long long>(part.word[i + 1]) << 32 | part.word[i]);
  }
#else
  sum = sum ^ part;
#endif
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
