// ESP's CBC with HMAC-SHA256, for a library that has the two parts and no call for both.
#pragma once

#include <array>
#include <utility>

#include "aesbench/burst.hpp"
#include "common/gcm.hpp"
#include "common/wipe.hpp"

namespace aesbench::common {

using Sha256Digest = std::array<std::uint8_t, 32>;

// The first block of HMAC's inner hash and of its outer one (RFC 2104).
struct PaddedKeys {
  // The key is no longer than a block.
  explicit PaddedKeys(Bytes key) {
    inner.fill(0x36);
    outer.fill(0x5c);
    for (std::size_t i = 0; i < key.size(); ++i) {
      inner[i] ^= key[i];
      outer[i] ^= key[i];
    }
  }
  ~PaddedKeys() { wipe(this, sizeof *this); }

  std::array<std::uint8_t, 64> inner;
  std::array<std::uint8_t, 64> outer;
};

// HMAC from a library's SHA-256, where its own HMAC would allocate, or hash the key again for each
// message. `Sha` has a `State` that can be copied, and begin(), add() and finish() for one.
template <typename Sha>
class Hmac {
 public:
  explicit Hmac(Sha sha = {}) : sha_(sha) {}
  ~Hmac() { wipe(&states_, sizeof states_); }

  void set_key(Bytes key) {
    const PaddedKeys padded(key);
    sha_.begin(states_.inner);
    sha_.add(states_.inner, padded.inner);
    sha_.begin(states_.outer);
    sha_.add(states_.outer, padded.outer);
  }

  Sha256Digest digest_of(std::span<const Bytes> parts) {
    Sha256Digest digest;
    states_.running = states_.inner;
    for (const Bytes part : parts) sha_.add(states_.running, part);
    sha_.finish(states_.running, digest);
    states_.running = states_.outer;
    sha_.add(states_.running, digest);
    sha_.finish(states_.running, digest);
    return digest;
  }

 private:
  Sha sha_;
  struct {
    typename Sha::State inner, outer, running;
  } states_{};
};

// What the tag covers, if the additional data and IV lie just before the ciphertext, as they do on
// the wire. Otherwise it is empty.
inline Bytes packet_in_line(const Message& message, const std::uint8_t* ciphertext) {
  const Bytes extra = message.additional_data;
  const Bytes iv = message.iv;
  const bool in_line = iv.data() + iv.size() == ciphertext &&
                       (extra.empty() || extra.data() + extra.size() == iv.data());
  if (!in_line) return {};
  return {iv.data() - extra.size(), extra.size() + iv.size() + message.bytes};
}

// The request for the AES part alone.
inline Request cbc_part_of(Request request) {
  request.cipher.mode = Mode::cbc;
  return request;
}

// `Mac` has Hmac's two calls. rekey() gives both parts their keys.
template <typename Mac>
class CbcHmac final : public WholeMessages {
 public:
  template <typename... MacArguments>
  CbcHmac(const Request& request, std::unique_ptr<Context> cbc, MacArguments&&... arguments)
      : cbc_(std::move(cbc)),
        mac_(std::forward<MacArguments>(arguments)...),
        aes_key_bytes_(request.cipher.key_bits / 8),
        encrypting_(request.direction == Direction::encrypt) {}

  void rekey(Bytes key) override {
    cbc_->rekey(key.first(aes_key_bytes_));
    mac_.set_key(key.subspan(aes_key_bytes_));
  }

  bool process_whole(const Message& message) override {
    const auto& [iv, extra, in, out, bytes, tag] = message;
    if (!encrypting_ && !tag_matches(digest_of(message, in).data(), tag)) return false;
    if (bytes > 0) {
      cbc_->start(iv_block(message));
      cbc_->process(in, out, bytes);
    }
    if (encrypting_) std::copy_n(digest_of(message, out).begin(), tag.size(), tag.begin());
    return true;
  }

 private:
  Sha256Digest digest_of(const Message& message, const std::uint8_t* ciphertext) {
    const Bytes packet = packet_in_line(message, ciphertext);
    if (!packet.empty()) return mac_.digest_of({&packet, 1});
    const std::array parts = {message.additional_data, message.iv,
                              Bytes(ciphertext, message.bytes)};
    return mac_.digest_of(parts);
  }

  std::unique_ptr<Context> cbc_;
  Mac mac_;
  std::size_t aes_key_bytes_;
  bool encrypting_;
};

}  // namespace aesbench::common
