// The references only encrypt: a decryption is checked by handing it a reference's ciphertext.
#pragma once

#include "aesbench/backend.hpp"

namespace aesbench {

// Encrypts one message, or one XTS data unit, from `in` to a separate `out`.
using Reference = void (*)(Cipher cipher, Bytes key, const Message& message);

// OpenSSL has no Adiantum, so that cipher has the portable reference alone.
void openssl_reference(Cipher cipher, Bytes key, const Message& message);

// Shares no code with OpenSSL or with any backend.
void portable_reference(Cipher cipher, Bytes key, const Message& message);

inline Reference reference_for(const BackendInfo& backend) {
  return backend.wraps_reference ? portable_reference : openssl_reference;
}

}  // namespace aesbench
