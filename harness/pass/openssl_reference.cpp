#include "aesbench/burst.hpp"
#include "api/openssl_context.hpp"
#include "pass/reference.hpp"

namespace aesbench {

void openssl_reference(Cipher cipher, Bytes key, const Message& message) {
  process_message(*openssl_context(cipher, Direction::encrypt, key), cipher, message);
}

}  // namespace aesbench
