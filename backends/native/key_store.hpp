#pragma once

#include <vector>

#include "native/kernel.hpp"

namespace aesbench::native {

// One or more expanded keys, packed so that few cache lines and pages hold each.
class KeyStore {
 public:
  enum class Use { lone_messages, bursts };

  KeyStore(const Routines& routines, const Request& request, std::span<const Bytes> keys, Use use);
  KeyStore(const KeyStore&) = delete;
  KeyStore& operator=(const KeyStore&) = delete;
  ~KeyStore();

  const KeyRow& row() const { return row_; }

 private:
  struct alignas(64) Line {
    std::uint8_t bytes[64];
  };

  void (*wipe_stack_)();
  std::vector<Line> lines_;
  KeyRow row_{};
};

}  // namespace aesbench::native
