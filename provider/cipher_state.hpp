#pragma once

#include <optional>

#include "api/message_stream.hpp"
#include "tls_records.hpp"

namespace aesbench::provider {

// An EVP context for ECB, CBC or CTR: buffering, padding and the IV, as OpenSSL's default provider
// has them. Every method may throw.
class CipherState {
 public:
  CipherState(const Configuration& configuration, Cipher cipher);
  CipherState(const CipherState& other);
  CipherState& operator=(const CipherState&) = delete;
  ~CipherState();

  // A key or an IV that is not given stays.
  void init(Direction direction, std::optional<Bytes> key, std::optional<Bytes> iv);

  // Each returns how much it wrote.
  std::size_t update(Bytes in, Output out);
  std::size_t finish(Output out);
  std::size_t transform(Bytes in, Output out);  // with no buffering or padding

  void set_padding(bool padding) { data_.padding = padding; }
  void set_keystream_used(std::size_t bytes);

  // From then on, every call goes to OpenSSL's own code.
  void switch_to_tls_records();
  TlsRecords* tls_records() { return records_ ? &*records_ : nullptr; }

  Cipher cipher() const { return data_.cipher; }
  bool padding() const { return data_.padding; }
  unsigned keystream_used() const { return data_.stream.keystream_used(); }
  const Block& first_iv() const { return data_.first_iv; }
  const Block& current_iv() const { return data_.stream.iv(); }

 private:
  void run(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes, std::size_t call_bytes);

  struct Data {
    Cipher cipher;
    Direction direction = Direction::encrypt;
    MessageStream stream{cipher, direction};
    bool padding = true;
    Block first_iv{};
    Block buffer{};  // input that waits for a whole block
    std::size_t buffered = 0;
  };

  KeyedContexts contexts_;
  Data data_;
  std::optional<TlsRecords> records_;
};

}  // namespace aesbench::provider
