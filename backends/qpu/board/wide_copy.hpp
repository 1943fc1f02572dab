// Copies between the ARM's memory and the GPU's, which is mapped uncached. Each access to it costs
// a trip to memory, so the wider the better. It may be device memory, where memcpy() can fault.
#pragma once

#include <cstdint>
#include <span>

#include "aesbench/cipher.hpp"

namespace aesbench::qpu {

inline constexpr std::size_t wide_bytes = 32;

// The bytes of a write that go in wide accesses. Its ends go a word at a time.
struct WideMiddle {
  std::size_t start;
  std::size_t bytes;
};
WideMiddle wide_middle(std::uintptr_t address, std::size_t bytes);

// It pads the last word with zeros.
void copy_to_gpu(volatile std::uint32_t* to, Bytes from);
// It reads the whole of each aligned 32 bytes that it touches.
void copy_from_gpu(std::span<std::uint8_t> to, const volatile std::uint32_t* from);

}  // namespace aesbench::qpu
