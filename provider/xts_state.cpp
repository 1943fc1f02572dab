#include "xts_state.hpp"

#include <algorithm>

#include "aesbench/cipher.hpp"

namespace aesbench::provider {

void XtsState::init(Direction direction, std::optional<Bytes> key, std::optional<Bytes> iv) {
  direction_ = direction;
  if (iv) {
    require(iv->size() == block_bytes, "invalid IV length");
    std::ranges::copy(*iv, tweak_.begin());
    has_tweak_ = true;
  }
  if (key) equal_halves_ = has_equal_parts(contexts_.cipher(), *key);
  refuse_weak_encryption();
  if (key) contexts_.set_key(*key, direction);
}

// Such a key is weak, but old data must still be readable. The direction can change while it stays.
void XtsState::refuse_weak_encryption() const {
  require(!equal_halves_ || direction_ == Direction::decrypt,
          "the halves of an XTS key must differ");
}

std::size_t XtsState::update(Bytes in, Output out) {
  refuse_weak_encryption();
  require(has_tweak_, "no IV set");
  require(contexts_.cipher().info().text.includes(in.size()),
          "an XTS data unit must have 16 B to 16 MiB");
  require(out.data() != nullptr, "there is no output buffer");
  require_room(out, in.size());
  contexts_.process_whole({tweak_, {}, in.data(), out.data(), in.size(), {}}, direction_);
  return in.size();
}

}  // namespace aesbench::provider
