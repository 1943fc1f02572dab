#include "qpu/board/wide_copy.hpp"

#include <algorithm>
#include <cstring>

namespace aesbench::qpu {
namespace {

constexpr std::size_t word_bytes = 4;

// One load and one store, between word-aligned addresses. The GPU's is aligned to the whole.
inline void move_wide(volatile void* to, const volatile void* from) {
#if defined(__aarch64__)
  asm volatile("ldp q0, q1, [%1]\n stp q0, q1, [%0]" : : "r"(to), "r"(from) : "v0", "v1", "memory");
#elif defined(__arm__) && defined(__ARM_FP)
  asm volatile("vldm %1, {d0-d3}\n vstm %0, {d0-d3}"
               :
               : "r"(to), "r"(from)
               : "d0", "d1", "d2", "d3", "memory");
#else
  // No Pi has such a CPU; tests come here.
  std::memcpy(const_cast<void*>(to), const_cast<const void*>(from), wide_bytes);
#endif
}

bool word_aligned(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer) % word_bytes == 0;
}

void write_words(volatile std::uint32_t* to, Bytes from) {
  for (std::size_t done = 0; done < from.size(); done += word_bytes) {
    std::uint32_t word = 0;
    std::memcpy(&word, &from[done], std::min(word_bytes, from.size() - done));
    *to++ = word;
  }
}

}  // namespace

WideMiddle wide_middle(std::uintptr_t address, std::size_t bytes) {
  const std::size_t start = std::min<std::size_t>(bytes, -address % wide_bytes);
  return {start, (bytes - start) / wide_bytes * wide_bytes};
}

void copy_to_gpu(volatile std::uint32_t* to, Bytes from) {
  const WideMiddle middle = wide_middle(reinterpret_cast<std::uintptr_t>(to), from.size());
  const std::size_t end = middle.start + middle.bytes;
  write_words(to, from.first(middle.start));
  alignas(wide_bytes) std::uint8_t aligned[wide_bytes];
  for (std::size_t done = middle.start; done < end; done += wide_bytes) {
    const void* source = &from[done];
    if (!word_aligned(source)) source = std::memcpy(aligned, source, wide_bytes);
    move_wide(to + done / word_bytes, source);
  }
  write_words(to + end / word_bytes, from.subspan(end));
}

void copy_from_gpu(std::span<std::uint8_t> to, const volatile std::uint32_t* from) {
  std::size_t skipped = reinterpret_cast<std::uintptr_t>(from) % wide_bytes;
  from -= skipped / word_bytes;
  alignas(wide_bytes) std::uint8_t aligned[wide_bytes] = {};
  for (; !to.empty(); from += wide_bytes / word_bytes, skipped = 0) {
    const std::size_t wanted = std::min(to.size(), wide_bytes - skipped);
    if (wanted == wide_bytes && word_aligned(to.data())) {
      move_wide(to.data(), from);
    } else {
      move_wide(aligned, from);
      std::memcpy(to.data(), aligned + skipped, wanted);
    }
    to = to.subspan(wanted);
  }
}

}  // namespace aesbench::qpu
