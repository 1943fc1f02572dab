#include <mbedtls/version.h>

#include "common/cpu_backend.hpp"
#include "mbedtls/contexts.hpp"

namespace aesbench::mbedtls {
namespace {

std::string version() {
  char text[18];
  mbedtls_version_get_string(text);
  return text;
}

}  // namespace

std::unique_ptr<Backend> make_backend() {
  using enum Mode;
  return std::make_unique<common::LibraryBackend>(
      "mbedtls", "Mbed TLS",
      Kernel{"direct", "the calls of each mode, such as mbedtls_gcm_*",
             common::usual_modes_and({ccm, cbc_hmac_sha256, chacha20_poly1305})},
      version, make_context);
}

}  // namespace aesbench::mbedtls
