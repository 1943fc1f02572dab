#include <openssl/crypto.h>

#include "aesbench/command_line.hpp"
#include "aesbench/target.hpp"

int main(int argc, char** argv) {
#ifdef AESBENCH_STATIC
  // The system's openssl.cnf is for another OpenSSL, and may name modules that cannot load here.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
#endif
  return aesbench::run_command_line(argc, argv, aesbench::builtin_backends());
}
