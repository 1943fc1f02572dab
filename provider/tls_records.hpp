#pragma once

#include <openssl/evp.h>

#include <optional>

#include "keyed_contexts.hpp"

namespace aesbench::provider {

// OpenSSL's own code has failed, and has put its reasons on the error stack.
struct ReportedByOpenssl : std::exception {};

// A context of OpenSSL's own, for TLS 1.2's records in CBC. With those, the cipher must also take
// the padding and the MAC off in constant time, which no backend does. Every method may throw.
class TlsRecords {
 public:
  explicit TlsRecords(Cipher cipher);
  TlsRecords(const TlsRecords& other);
  TlsRecords& operator=(const TlsRecords&) = delete;

  // These are as in CipherState.
  void init(Direction direction, std::optional<Bytes> key, std::optional<Bytes> iv);
  std::size_t update(Bytes in, Output out);
  std::size_t finish(Output out);
  std::size_t transform(Bytes in, Output out);

  void get(OSSL_PARAM* params);
  void set(const OSSL_PARAM* params);

 private:
  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_{EVP_CIPHER_CTX_new(),
                                                                           EVP_CIPHER_CTX_free};
};

}  // namespace aesbench::provider
