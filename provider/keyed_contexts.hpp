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

  // The one that `min_bytes` picks for a call of that length, or OpenSSL's own if the backend does
  // not do this cipher in that direction.
  Context& for_call(std::size_t bytes, Direction direction);

  // OpenSSL's own code, if that must run beside the context because it is a user's. Or else null.
  Context* witness_for(const Context& context, Direction direction);

  // Runs a call of the backend. Returns false if the backend does not do such a case.
  template <typename Call>
  bool accepts(Call call) const {
    try {
      call();
      return true;
    } catch (const Unsupported& refusal) {
      configuration_.announce_openssl(cipher_, refusal.what());
      return false;
    }
  }

  // An XTS or GCM message, witnessed if need be. Returns false for a wrong tag, with the output
  // zeroed.
  bool process_whole(const Message& message, Direction direction);

 private:
  // For one direction.
  struct Contexts {
    std::unique_ptr<Context> on_device;
    std::unique_ptr<Context> on_cpu;
    bool device_refused = false;
  };

  Direction run_as(Direction direction) const;
  Contexts& contexts_for(Direction direction);
  std::unique_ptr<Context> open(const Target& target, Direction direction) const;
  Context& on_cpu(Direction direction);

  const Configuration& configuration_;
  Cipher cipher_;
  std::array<std::uint8_t, 64> key_{};
  bool has_key_ = false;
  std::array<Contexts, 2> contexts_;
};

// What the witness made, which must be what the user's code makes.
class Testimony {
 public:
  explicit Testimony(std::size_t bytes) : expected_(bytes) {}
  Testimony(const Testimony&) = delete;
  Testimony& operator=(const Testimony&) = delete;
  ~Testimony();

  std::uint8_t* data() { return expected_.data(); }

  // Throws DeviceError, and zeroes the output, unless it is the same and `agrees`.
  void confirm(std::uint8_t* out, bool agrees = true) const;
  // For a message that the user's code has refused.
  void copy_to(std::uint8_t* out) const;

 private:
  std::vector<std::uint8_t> expected_;
};

}  // namespace aesbench::provider
