#pragma once

#include <optional>

#include "keyed_contexts.hpp"

namespace aesbench::provider {

// An EVP context for XTS. As in OpenSSL's default provider, each update is one whole data unit.
class XtsState {
 public:
  XtsState(const Configuration& configuration, Cipher cipher) : contexts_(configuration, cipher) {}

  // These are as in CipherState.
  void init(Direction direction, std::optional<Bytes> key, std::optional<Bytes> iv);
  std::size_t update(Bytes in, Output out);
  std::size_t finish(Output) { return 0; }
  std::size_t transform(Bytes in, Output out) { return update(in, out); }

  Cipher cipher() const { return contexts_.cipher(); }
  const Block& tweak() const { return tweak_; }

 private:
  void refuse_weak_encryption() const;

  KeyedContexts contexts_;
  Direction direction_ = Direction::encrypt;
  Block tweak_{};
  bool has_tweak_ = false;
  bool equal_halves_ = false;  // of the last key that was given
};

}  // namespace aesbench::provider
