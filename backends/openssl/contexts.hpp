#pragma once

#include "aesbench/backend.hpp"
#include "openssl/libcrypto.hpp"

namespace aesbench::openssl {

// On OpenSSL's own code.
std::unique_ptr<Context> open_context(const Libcrypto& library, const Request& request, Bytes key);

// On that algorithm, which is all of the request's cipher.
std::unique_ptr<Context> open_context(const Libcrypto& library, const Algorithm& algorithm,
                                      const Request& request, Bytes key);

}  // namespace aesbench::openssl
