#pragma once

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <openssl/sha.h>

#include <memory>
#include <string>

namespace aesbench::openssl {

using Algorithm = std::shared_ptr<EVP_CIPHER>;

#ifdef AESBENCH_STATIC
inline constexpr bool is_static_program = true;
#else
inline constexpr bool is_static_program = false;
#endif

// One copy of libcrypto, by the calls that the backend needs. They are the same from 3.0 on. Each
// begins as the linked build's, so find_calls() must name every one.
struct Libcrypto {
  // An empty path is the build that the program was linked with. A mask, if any, is the value of
  // OPENSSL_ia32cap or OPENSSL_armcap under which to load a copy. Throws InputError, or
  // Unavailable in a static program, which can load none.
  Libcrypto(const std::string& path, const std::string& mask);

  // OpenSSL's own code for the cipher of that name, or null.
  Algorithm own_algorithm(const std::string& name) const;

  // The oldest entry of this thread's queue of errors, after ": ". Empty if there is none.
  std::string cause_of_error() const;

  decltype(&EVP_CIPHER_fetch) fetch = EVP_CIPHER_fetch;
  decltype(&EVP_CIPHER_free) free_cipher = EVP_CIPHER_free;
  decltype(&EVP_CIPHER_CTX_new) new_context = EVP_CIPHER_CTX_new;
  decltype(&EVP_CIPHER_CTX_free) free_context = EVP_CIPHER_CTX_free;
  decltype(&EVP_CIPHER_CTX_set_params) set_parameters = EVP_CIPHER_CTX_set_params;
  decltype(&EVP_CIPHER_CTX_get_params) get_parameters = EVP_CIPHER_CTX_get_params;
  decltype(&EVP_CipherInit_ex2) init = EVP_CipherInit_ex2;
  decltype(&EVP_EncryptUpdate) encrypt_update = EVP_EncryptUpdate;
  decltype(&EVP_DecryptUpdate) decrypt_update = EVP_DecryptUpdate;
  decltype(&EVP_EncryptFinal_ex) encrypt_final = EVP_EncryptFinal_ex;
  decltype(&EVP_DecryptFinal_ex) decrypt_final = EVP_DecryptFinal_ex;
  decltype(&ERR_peek_error_data) peek_error = ERR_peek_error_data;
  decltype(&ERR_reason_error_string) reason_of_error = ERR_reason_error_string;
  decltype(&ERR_clear_error) clear_errors = ERR_clear_error;
  decltype(&ERR_set_mark) mark_errors = ERR_set_mark;
  decltype(&ERR_pop_to_mark) drop_later_errors = ERR_pop_to_mark;
  decltype(&OpenSSL_version) version_text = OpenSSL_version;
  decltype(&OSSL_LIB_CTX_new) new_library_context = OSSL_LIB_CTX_new;
  decltype(&OSSL_LIB_CTX_free) free_library_context = OSSL_LIB_CTX_free;
  decltype(&OSSL_LIB_CTX_load_config) load_config = OSSL_LIB_CTX_load_config;
  decltype(&OSSL_PROVIDER_load) load_provider = OSSL_PROVIDER_load;
  decltype(&OSSL_PROVIDER_available) has_provider = OSSL_PROVIDER_available;
  decltype(&OSSL_PROVIDER_get_params) get_provider_parameters = OSSL_PROVIDER_get_params;
  decltype(&OSSL_PROVIDER_get0_dispatch) functions_of_provider = OSSL_PROVIDER_get0_dispatch;
  decltype(&OSSL_PROVIDER_query_operation) query_provider = OSSL_PROVIDER_query_operation;
  decltype(&OSSL_PROVIDER_unquery_operation) end_query = OSSL_PROVIDER_unquery_operation;
  decltype(&EVP_CIPHER_get0_provider) provider_of_cipher = EVP_CIPHER_get0_provider;
  // Null in a build without the deprecated calls.
  int (*begin_sha256)(SHA256_CTX*) = nullptr;
  int (*add_to_sha256)(SHA256_CTX*, const void*, std::size_t) = nullptr;
  int (*finish_sha256)(unsigned char*, SHA256_CTX*) = nullptr;
  // Private, so that openssl.cnf cannot route our calls to another provider, or back to our own.
  OSSL_LIB_CTX* library_context = nullptr;
  bool has_gcm_siv = false;
  bool gcm_siv_takes_empty_pieces = false;  // early builds ignore them
  bool has_chacha = false;
  std::string version;
  std::string versions;  // as Device::versions
};

// Hides the CPU's AES and carry-less multiply instructions.
std::string mask_without_aes();

// Hides its SHA instructions too.
std::string mask_without_aes_or_sha();

// Hides only the forms of AES and multiplication for more than 128 bits. Empty where there are
// none.
std::string mask_without_wide_aes();

// A libcrypto in LD_LIBRARY_PATH that the loader passed over, being of another major version; or
// nothing.
std::string passed_over_libcrypto();

}  // namespace aesbench::openssl
