#pragma once

#include <array>
#include <memory>

#include "configuration.hpp"

namespace aesbench::provider {

using Output = std::span<std::uint8_t>;

inline void require(bool condition, const char* complaint) {
  if (!condition) throw InputError(complaint);
}

inline void require_room(Output out, std::size_t bytes) {
  require(out.size() >= bytes, "the output buffer is too small");
}

// One key of one cipher, on the backend and on the CPU. A context opens when it is first needed,
// so a copy has its own.
class KeyedContexts {
 public:
  KeyedContexts(const Configuration& configuration, Cipher cipher);
  KeyedContexts(const KeyedContexts& other);
  KeyedContexts& operator=(const KeyedContexts&) = delete;
  ~KeyedContexts();

  const Configuration& configuration() const { return configuration_; }
  Cipher cipher() const { return cipher_; }

  // It opens the backend at once if every call goes there, so that trouble shows early.
  void set_key(Bytes key, Direction direction);
  bool has_key() const { return has_key_; }
  Bytes key() const;

  // Runs a message where `min_bytes` sends a call of `call_bytes`, or in OpenSSL's own code if the
  // backend does not do such a case. Returns false for a wrong tag, with the output zeroed.
  bool run(const Message& message, Direction direction, std::size_t call_bytes, bool continues);

  // For XTS and GCM.
  bool process_whole(const Message& message, Direction direction) {
    return run(message, direction, message.bytes + message.additional_data.size(), false);
  }

 private:
  // For one direction.
  struct Contexts {
    std::unique_ptr<BurstContext> on_device;
    std::unique_ptr<BurstContext> on_cpu;
    bool device_refused = false;
  };

  Direction run_as(Direction direction) const;
  Contexts& contexts_for(Direction direction);
  std::unique_ptr<BurstContext> open(const Target& target, Direction direction) const;
  BurstContext& on_cpu(Direction direction);
  BurstContext* on_device(Direction direction);  // null if the backend does not do the case

  const Configuration& configuration_;
  Cipher cipher_;
  std::array<std::uint8_t, 64> key_{};
  bool has_key_ = false;
  std::array<Contexts, 2> contexts_;
  const BurstContext* last_used_ = nullptr;  // only that one can continue a message
};

}  // namespace aesbench::provider
