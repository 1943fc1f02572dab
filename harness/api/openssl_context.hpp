#pragma once

#include <memory>

#include "aesbench/backend.hpp"

namespace aesbench {

// OpenSSL's own AES, called plainly, to check others by. It is never timed.
std::unique_ptr<Context> openssl_context(Cipher cipher, Direction direction, Bytes key);

}  // namespace aesbench
