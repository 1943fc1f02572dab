#pragma once

#include <openssl/evp.h>

#include <string>

namespace aesbench::openssl {

// One loaded copy of libcrypto, by the calls that the backend needs.
struct Libcrypto {
  decltype(&OSSL_LIB_CTX_new) new_library_context;
  decltype(&EVP_CIPHER_fetch) fetch;
  decltype(&EVP_CIPHER_free) free_cipher;
  decltype(&EVP_CIPHER_CTX_new) new_context;
  decltype(&EVP_CIPHER_CTX_free) free_context;
  decltype(&EVP_CIPHER_CTX_set_padding) set_padding;
  decltype(&EVP_CIPHER_CTX_ctrl) control;
  decltype(&EVP_CipherInit_ex2) init;
  decltype(&EVP_EncryptUpdate) encrypt_update;
  decltype(&EVP_DecryptUpdate) decrypt_update;
  decltype(&EVP_CipherFinal_ex) finish;
  // Private, so that openssl.cnf cannot route our calls to another provider, or back to our own.
  OSSL_LIB_CTX* library_context;
  std::string mask;  // "VARIABLE=VALUE", if this copy was loaded under one
};

const Libcrypto& system_libcrypto();

// A second copy that believes the CPU has no AES or carry-less multiply instructions.
// Throws Unavailable.
const Libcrypto& masked_libcrypto();

}  // namespace aesbench::openssl
