// Our ciphers in DPDK's terms, and what a device's capabilities say of them.
#pragma once

#include <compare>
#include <string>

#include "aesbench/backend.hpp"
#include "dpdk/device.hpp"

namespace aesbench::dpdk {

enum class Form {
  cipher,
  aead,
  cipher_and_hash,  // the hash covers the additional data, IV and ciphertext, side by side
};

Form form_of(Mode mode);
std::vector<Mode> known_modes();

// A session fixes these, though the contract lets each message have its own.
struct Lengths {
  std::size_t iv = 0;
  std::size_t additional_data = 0;
  std::size_t tag = 0;

  static Lengths of(const Message& message) {
    return {message.iv.size(), message.additional_data.size(), message.tag.size()};
  }
  auto operator<=>(const Lengths&) const = default;
};

// Each is empty if the device has it.
std::string why_device_lacks(const CryptoDevice& device, Cipher cipher);
std::string why_device_lacks(const CryptoDevice& device, Cipher cipher, const Lengths& lengths);

// Null if the driver refuses, or the pool is empty.
void* create_session(const CryptoDevice& device, Cipher cipher, Direction direction, Bytes key,
                     const Lengths& lengths, rte_mempool* pool);

}  // namespace aesbench::dpdk
