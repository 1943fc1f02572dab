#pragma once

#include <optional>

#include "gcm_message.hpp"

namespace aesbench::provider {

// An EVP context for GCM: the IV, the tag and TLS 1.2's records, as OpenSSL's default provider has
// them. Every method may throw.
class GcmState {
 public:
  GcmState(const Configuration& configuration, Cipher cipher) : contexts_(configuration, cipher) {}

  // These are as in CipherState. Input without an output is additional data, and a transform()
  // without input finishes.
  void init(Direction direction, std::optional<Bytes> key, std::optional<Bytes> iv);
  std::size_t update(Bytes in, Output out);
  std::size_t finish(Output out);
  std::size_t transform(Bytes in, Output out);

  Cipher cipher() const { return contexts_.cipher(); }

  std::size_t iv_length() const { return iv_length_; }
  void set_iv_length(std::size_t bytes);
  Bytes iv() const;

  std::size_t tag_length() const { return tag_length_ == 0 ? block_bytes : tag_length_; }
  void set_expected_tag(Bytes tag);
  Bytes made_tag(std::size_t bytes) const;

  // TLS 1.2 and SSH fix the start of the IV, and count in its end.
  void set_fixed_iv(Bytes start);
  void take_next_iv(Output its_end);
  void set_received_iv(Bytes its_end);

  // After this, the next update is one whole record, in place: nonce, text and tag.
  void set_record_header(Bytes header);

 private:
  enum class Phase { no_iv, iv_given, in_message, iv_spent };

  void enter_message();
  void start_message();
  std::size_t process_record(Bytes in, Output out);
  void require_counted_iv(std::size_t end_bytes) const;

  KeyedContexts contexts_;
  Direction direction_ = Direction::encrypt;
  Phase phase_ = Phase::no_iv;
  std::array<std::uint8_t, 128> iv_{};
  std::size_t iv_length_ = 12;
  bool counts_ivs_ = false;
  Block tag_{};
  std::size_t tag_length_ = 0;  // 0 without one
  std::optional<std::array<std::uint8_t, 13>> record_header_;
  GcmMessage message_;
};

}  // namespace aesbench::provider
