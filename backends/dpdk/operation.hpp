// One operation, with all that the device reads for it but the text. It lies in DPDK's memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "dpdk/zone.hpp"

namespace aesbench::dpdk {

inline constexpr std::size_t most_iv_bytes = 16;

// In CCM, DPDK wants room for the driver before the nonce, and before the additional data.
constexpr std::size_t room_before_ccm_nonce = 1;
constexpr std::size_t room_before_ccm_data = 18;

// An mbuf counts its bytes in 16 bits, and that includes the room around the text.
inline constexpr std::size_t most_operation_bytes = 63 << 10;

// What an operation yields besides its text.
enum class Yield { nothing, tag, verdict };

// For when the device hands an operation back.
struct Delivery {
  std::uint8_t* staged_for = nullptr;  // where the text goes, if the device did not write it there
  std::uint8_t* yield = nullptr;       // where the tag or verdict goes
  std::uint8_t tag_bytes = 0;
  bool came_early = false;  // before an older one
};

struct Operation {
  rte_crypto_op op;
  rte_crypto_sym_op sym;  // DPDK looks for it just after `op`
  std::uint8_t iv[most_iv_bytes];
  Delivery delivery;
  // A driver may write a whole digest, though the tag is shorter.
  alignas(16) std::uint8_t tag[32];
  alignas(16) std::uint8_t additional_data[128];
  rte_mbuf source;
  rte_mbuf destination;

  // An AEAD has its offset and length in the same place as a cipher.
  std::span<std::uint8_t> output() const {
    const rte_mbuf& buffer = sym.m_dst != nullptr ? destination : source;
    return {static_cast<std::uint8_t*>(buffer.buf_addr) + buffer.data_off + sym.cipher.data.offset,
            sym.cipher.data.length};
  }

  Address address_of(std::uint8_t* part) {
    return {part, op.phys_addr + (part - reinterpret_cast<std::uint8_t*>(this))};
  }
};

static_assert(offsetof(Operation, sym) == sizeof(rte_crypto_op));
static_assert(offsetof(Operation, sym.aead.data) == offsetof(Operation, sym.cipher.data));
inline constexpr std::uint16_t iv_offset = offsetof(Operation, iv);

// For IVs, tags and additional data. Three calls of memcpy() would show beside a short packet.
[[gnu::always_inline]] inline void copy_few(std::uint8_t* to, const std::uint8_t* from,
                                            std::size_t bytes) {
  if (bytes == 16) {
    std::memcpy(to, from, 16);
  } else if (bytes == 12) {
    std::memcpy(to, from, 12);
  } else if (bytes == 8) {
    std::memcpy(to, from, 8);
  } else if (bytes > 0) [[unlikely]] {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace aesbench::dpdk
