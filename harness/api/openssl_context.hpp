#pragma once

#include <memory>

#include "aesbench/backend.hpp"

namespace aesbench {

// OpenSSL's own AES, called plainly, to check others by. It is never timed.
std::unique_ptr<Context> openssl_context(Cipher cipher, Direction direction, Bytes key);

// OpenSSL has GCM-SIV only from 3.2 on, so this builds it on OpenSSL's ECB.
std::unique_ptr<Context> openssl_gcm_siv(Cipher cipher, Direction direction, Bytes key);

}  // namespace aesbench
