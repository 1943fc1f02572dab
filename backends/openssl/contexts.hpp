#pragma once

#include "aesbench/backend.hpp"
#include "openssl/libcrypto.hpp"

namespace aesbench::openssl {

std::unique_ptr<Context> open_context(const Libcrypto& library, const Request& request, Bytes key);

}  // namespace aesbench::openssl
