// One operation, with all that the device reads for it but the text. It lies in DPDK's memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "dpdk/zone.hpp"

namespace aesbench::dpdk {

inline constexpr std::size_t most_iv_bytes = 40;

// An mbuf counts its bytes in 16 bits, and that includes the room around the text.
inline constexpr std::size_t most_operation_bytes = 63 << 10;

// What is left to do when the device hands an operation back.
struct Delivery {
  std::uint8_t* out = nullptr;
  const std::uint8_t* staged = nullptr;  // the output, if the device did not write it to `out`
  std::uint8_t* tag = nullptr;           // where a new tag goes
  std::uint8_t* verdict = nullptr;       // where that on a given tag goes
  std::uint16_t bytes = 0;
  std::uint8_t tag_bytes = 0;
  bool is_due = false;
};

struct Operation {
  rte_crypto_op op;
  rte_crypto_sym_op sym;  // DPDK looks for it just after `op`
  std::uint8_t iv[most_iv_bytes];
  Delivery delivery;
  // A driver may write a whole digest, though the tag is shorter.
  alignas(16) std::uint8_t tag[32];
  alignas(16) std::uint8_t additional_data[112];
  rte_mbuf source;
  rte_mbuf destination;

  Address address_of(std::uint8_t* part) {
    return {part, op.phys_addr + (part - reinterpret_cast<std::uint8_t*>(this))};
  }
};

static_assert(offsetof(Operation, sym) == sizeof(rte_crypto_op));
inline constexpr std::uint16_t iv_offset = offsetof(Operation, iv);

// For IVs, tags and most additional data. Three calls of memcpy() would show beside a short packet.
inline void copy_few(std::uint8_t* to, const std::uint8_t* from, std::size_t bytes) {
  if (bytes >= 8 && bytes <= 16) [[likely]] {
    std::memcpy(to, from, 8);
    std::memcpy(to + bytes - 8, from + bytes - 8, 8);
  } else if (bytes > 0) {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace aesbench::dpdk
