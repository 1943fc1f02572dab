#pragma once

#include <map>
#include <string>

#include "aesbench/cipher.hpp"
#include "openssl/libcrypto.hpp"

namespace aesbench::openssl {

// A provider, in a library context of its own. It is never unloaded, since it may keep threads.
struct LoadedProvider {
  // The three are the values of openssl.provider, openssl.config and openssl.library.
  // Throws InputError.
  LoadedProvider(const std::string& provider, const std::string& config,
                 const std::string& library_path);

  const Libcrypto& library;
  std::unique_ptr<OSSL_LIB_CTX, decltype(&OSSL_LIB_CTX_free)> library_context;
  std::string name;      // as it gives it
  std::string module;    // the file that holds its code
  std::string versions;  // as Device::versions
  // By name: the ciphers that are its own, and no other provider's.
  std::map<std::string, Algorithm> algorithms;

  // No provider says what it runs on, but these are known to run on the CPU.
  bool is_openssls_own() const;
};

}  // namespace aesbench::openssl
