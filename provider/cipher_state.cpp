#include "cipher_state.hpp"

#include <algorithm>
#include <cstring>

#include "api/padding.hpp"
#include "common/wipe.hpp"

namespace aesbench::provider {

CipherState::CipherState(const Configuration& configuration, Cipher cipher)
    : contexts_(configuration, cipher), data_{cipher} {}

CipherState::CipherState(const CipherState& other)
    : contexts_(other.contexts_), data_(other.data_), records_(other.records_) {}

CipherState::~CipherState() {
  common::wipe(data_.buffer.data(), block_bytes);
  common::wipe(data_.first_iv.data(), block_bytes);
}

void CipherState::init(Direction direction, std::optional<Bytes> key, std::optional<Bytes> iv) {
  if (data_.cipher.iv_bytes() == 0) iv.reset();
  require(!iv || iv->size() == block_bytes, "invalid IV length");
  if (records_) {
    require(!key || key->size() == data_.cipher.key_bytes(), "invalid key length");
    return records_->init(direction, key, iv);
  }
  if (iv) std::copy(iv->begin(), iv->end(), data_.first_iv.begin());
  // Without a new IV, CBC goes back to its first one; a counter must never repeat, so it goes on.
  const Block next_iv = iv || !data_.stream.takes_any_length() ? data_.first_iv : current_iv();
  data_.direction = direction;
  data_.stream = MessageStream(data_.cipher, direction);
  data_.stream.start(next_iv);
  data_.buffered = 0;
  if (key) contexts_.set_key(*key, direction);
}

void CipherState::switch_to_tls_records() {
  if (records_) return;
  contexts_.configuration().announce_openssl(data_.cipher,
                                             "no backend takes TLS records in this mode");
  records_.emplace(data_.cipher);
  const auto key = contexts_.has_key() ? std::optional(contexts_.key()) : std::nullopt;
  records_->init(data_.direction, key, current_iv());
}

void CipherState::set_keystream_used(std::size_t bytes) {
  require(bytes < block_bytes, "the parameter `num` must be under 16");
  data_.stream.set_keystream_used(bytes);
}

void CipherState::run(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes,
                      std::size_t call_bytes) {
  data_.stream.update({in, bytes}, out, [&](const Message& piece, bool continues) {
    // The block for a tail counts as a call of its own, which `min_bytes` may keep off the device.
    const bool is_tail = data_.stream.is_for_keystream(piece);
    contexts_.run(piece, data_.direction, is_tail ? block_bytes : call_bytes, continues);
  });
}

std::size_t CipherState::transform(Bytes in, Output out) {
  if (records_) return records_->transform(in, out);
  require_room(out, in.size());
  require(data_.stream.takes_any_length() || in.size() % block_bytes == 0,
          "the input must be a multiple of 16 bytes");
  run(in.data(), out.data(), in.size(), in.size());
  return in.size();
}

std::size_t CipherState::update(Bytes in, Output out) {
  if (records_) return records_->update(in, out);
  if (data_.stream.takes_any_length()) return transform(in, out);
  const std::size_t held = data_.buffered;
  const std::size_t total = held + in.size();
  // The last block may be the padding, so decryption keeps it for finish().
  const bool keeps_last = data_.padding && data_.direction == Direction::decrypt && total > 0;
  const std::size_t ready = (total - (keeps_last ? 1 : 0)) / block_bytes * block_bytes;
  if (ready == 0) {
    std::copy(in.begin(), in.end(), data_.buffer.begin() + held);
    data_.buffered = total;
    return 0;
  }
  require_room(out, ready);
  Block first = data_.buffer;
  data_.buffered = total - ready;
  std::copy(in.end() - data_.buffered, in.end(), data_.buffer.begin());
  if (held == 0) {
    run(in.data(), out.data(), ready, in.size());
  } else if (contexts_.configuration().device.backend->capabilities().runs_in_caller &&
             (std::less_equal{}(in.data() + in.size(), out.data()) ||
              std::less_equal{}(out.data() + ready, in.data()))) {
    std::copy_n(in.begin(), block_bytes - held, first.begin() + held);
    run(first.data(), out.data(), block_bytes, in.size());
    run(in.data() + block_bytes - held, out.data() + block_bytes, ready - block_bytes, in.size());
  } else {
    // Joined in the output: that is safe in place, and saves a device a second launch.
    std::copy_backward(in.begin(), in.begin() + (ready - held), out.begin() + ready);
    std::copy_n(first.begin(), held, out.begin());
    run(out.data(), out.data(), ready, in.size());
  }
  common::wipe(first.data(), first.size());
  return ready;
}

std::size_t CipherState::finish(Output out) {
  if (records_) return records_->finish(out);
  if (data_.stream.takes_any_length() || (!data_.padding && data_.buffered == 0)) return 0;
  Block& block = data_.buffer;
  const bool encrypting = data_.direction == Direction::encrypt;
  if (encrypting && data_.padding) {
    pad(block, data_.buffered);
  } else {
    require(data_.buffered == block_bytes, "wrong final block length");
  }
  run(block.data(), block.data(), block_bytes, block_bytes);
  data_.buffered = 0;
  std::size_t bytes = block_bytes;
  if (!encrypting && data_.padding) {
    const std::optional<std::size_t> text_bytes = text_bytes_of_padded(block);
    require(text_bytes.has_value(), "bad decrypt");
    bytes = *text_bytes;
  }
  require_room(out, bytes);
  std::copy_n(block.begin(), bytes, out.begin());
  return bytes;
}

}  // namespace aesbench::provider
