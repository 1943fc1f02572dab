// A message that arrives in pieces, for Cryptor, `enc` and the provider. The contract takes only
// whole messages, so each piece goes as one, from the IV that the chain has reached.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "aesbench/backend.hpp"
#include "aesbench/chain.hpp"

namespace aesbench {

class MessageStream {
 public:
  MessageStream(Cipher cipher, Direction direction)
      : cipher_(cipher), chain_(cipher.mode, direction) {}
  MessageStream(const MessageStream&) = default;
  MessageStream& operator=(const MessageStream&) = default;
  ~MessageStream() {
    explicit_bzero(&chain_, sizeof chain_);
    explicit_bzero(keystream_.data(), keystream_.size());
  }

  void start(const Block& iv) {
    chain_.start(iv);
    continues_ = false;
    keystream_used_ = 0;
  }
  const Block& iv() const { return chain_.iv(); }

  // Whether a piece may end within a block, and the message go on. That takes a keystream that
  // does not depend on the text.
  bool takes_any_length() const {
    return cipher_.info().link == Link::counter || cipher_.info().link == Link::keystream;
  }

  // Of the last block of keystream. At 0 none is left.
  std::size_t keystream_used() const { return keystream_used_; }
  void set_keystream_used(std::size_t bytes) { keystream_used_ = bytes; }
  bool is_for_keystream(const Message& message) const { return message.in == keystream_.data(); }

  // run(message, continues) does the work, on the terms of Burst::continues.
  template <typename Run>
  void update(Bytes in, std::uint8_t* out, Run&& run) {
    if (!takes_any_length()) return run_piece(in, out, run);
    std::size_t done = keystream_used_ == 0 ? 0 : spend_keystream(in, out);
    const std::size_t whole = (in.size() - done) / block_bytes * block_bytes;
    run_piece(in.subspan(done, whole), out + done, run);
    done += whole;
    if (done == in.size()) return;
    keystream_ = {};
    run_piece(keystream_, keystream_.data(), run);
    spend_keystream(in.subspan(done), out + done);
  }

  // Gives the piece to the backend as it is. If it ends within a block, so does the message.
  template <typename Run>
  void run_piece(Bytes in, std::uint8_t* out, Run&& run) {
    chain_.for_each_chunk(in.data(), out, in.size(), in.size(), [&](const Chunk& all) {
      const Message message{
          Bytes(all.iv).first(cipher_.iv_bytes()), {}, all.in, all.out, all.bytes, {}};
      // If this throws, the backend's own chain is no longer to be trusted.
      run(message, std::exchange(continues_, false));
      continues_ = true;
    });
  }

 private:
  // Returns how much of the input it covered.
  std::size_t spend_keystream(Bytes in, std::uint8_t* out) {
    const std::size_t bytes = std::min(in.size(), block_bytes - keystream_used_);
    for (std::size_t i = 0; i < bytes; ++i) out[i] = in[i] ^ keystream_[keystream_used_ + i];
    keystream_used_ = (keystream_used_ + bytes) % block_bytes;
    return bytes;
  }

  Cipher cipher_;
  Chain chain_;
  bool continues_ = false;
  Block keystream_{};
  std::size_t keystream_used_ = 0;
};

}  // namespace aesbench
