#include "xts_state.hpp"

#include <openssl/crypto.h>

#include <algorithm>

namespace aesbench::provider {

void XtsState::init(Direction direction, std::optional<Bytes> key, std::optional<Bytes> iv) {
  direction_ = direction;
  if (iv) {
    require(iv->size() == block_bytes, "invalid IV length");
    std::ranges::copy(*iv, tweak_.begin());
    has_tweak_ = true;
  }
  if (!key) return;
  // Such a key is weak, but old data must still be readable.
  const std::size_t half = key->size() / 2;
  const bool equal_halves = CRYPTO_memcmp(key->data(), key->data() + half, half) == 0;
  require(!equal_halves || direction == Direction::decrypt, "the halves of an XTS key must differ");
  contexts_.set_key(*key, direction);
}

std::size_t XtsState::update(Bytes in, Output out) {
  require(has_tweak_, "no IV set");
  require(in.size() >= block_bytes && in.size() <= max_xts_bytes,
          "an XTS data unit has 16 B to 16 MiB");
  require(out.data() != nullptr, "there is no output buffer");
  require_room(out, in.size());
  contexts_.process_whole({tweak_, {}, in.data(), out.data(), in.size(), {}}, direction_);
  return in.size();
}

}  // namespace aesbench::provider
