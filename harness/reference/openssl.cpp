#include "aesbench/burst.hpp"
#include "api/openssl_context.hpp"
#include "reference/reference.hpp"

namespace aesbench {

void openssl_reference(Cipher cipher, Bytes key, const Message& message) {
  if (cipher.mode == Mode::adiantum) return portable_reference(cipher, key, message);
  const auto context = openssl_context(cipher, Direction::encrypt, key);
  if (cipher.streams()) {
    context->start(iv_block(message));
    context->process(message.in, message.out, message.bytes);
  } else {
    context->process_whole(message);
  }
}

}  // namespace aesbench
