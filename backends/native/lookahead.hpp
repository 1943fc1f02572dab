// A gateway's packets come from a network card, so they are not in the core's cache. Nor are its
// keys, if it has many.
#pragma once

#include "native/key_row.hpp"
#include "native/packets.hpp"

namespace aesbench::native {
namespace {

// The round keys of AES-128, and the first powers of the hash key, which lie just before them.
ALWAYS_INLINE inline void prefetch_key(const Key& key, int lines_of_powers) {
  UNROLLED for (int line = -lines_of_powers; line < 3; ++line) prefetch(key.data.keys, 64 * line);
}

// Fetches a list of packets into the cache, a little at each call. Asked for all at once, the
// memory would stall the core, and then stand idle while the core works.
template <bool WithKeys>
class Lookahead {
 public:
  ALWAYS_INLINE Lookahead(const KeyRow& keys, const KeyedMessage* const* packets, std::size_t count)
      : keys_(keys), next_(packets), end_(packets + count) {}

  template <std::ptrdiff_t Bytes>
  ALWAYS_INLINE void fetch() {
    if (left_ <= 0) {
      if (next_ == end_) return;
      const auto& [message, key] = **next_++;
      if (WithKeys) prefetch_key(key_at(keys_, key), hash_run_bytes / 64);
      left_ = static_cast<std::ptrdiff_t>(message.bytes);
      in_end_ = message.in + message.bytes;
      out_end_ = message.out + message.bytes;
    }
    UNROLLED for (std::size_t line = 0; line < Bytes; line += 64) {
      prefetch(in_end_ - left_, line);
      prefetch(out_end_ - left_, line);
    }
    left_ -= Bytes;
  }

 private:
  const KeyRow& keys_;
  const KeyedMessage* const* next_;
  const KeyedMessage* const* end_;
  const std::uint8_t* in_end_ = nullptr;
  const std::uint8_t* out_end_ = nullptr;
  std::ptrdiff_t left_ = 0;
};

}  // namespace
}  // namespace aesbench::native
