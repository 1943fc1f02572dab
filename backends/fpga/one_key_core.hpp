#pragma once

#include "common/key_copies.hpp"
#include "common/message_by_message.hpp"
#include "fpga/platform.hpp"

namespace aesbench::fpga {

// Drives a core that holds one key at a time, and pays for each change of key.
class OneKeyCore : public common::MessageByMessage {
 public:
  void set_up() { setup_seconds_ = platform().seconds(static_cast<double>(load(keys_[0]))); }

 protected:
  OneKeyCore(const Platform& platform, const Request& request, std::span<const Bytes> keys)
      : MessageByMessage(request.cipher.mode, request.direction),
        platform_(platform),
        keys_(keys) {}

  const Platform& platform() const { return platform_; }

  // Writes and expands a key, and gives the cycles that it took.
  virtual std::uint64_t load(Bytes key) = 0;
  virtual Cost transfer(const Message& message, Chain& chain) = 0;

 private:
  void begin_burst() final;
  void run_message(const KeyedMessage& keyed, Chain& chain, CostSum* costs) final;
  Cost change_key(std::uint32_t key);

  Platform platform_;
  common::KeyCopies keys_;
  std::optional<std::uint32_t> loaded_key_ = 0;
  double setup_seconds_ = 0;
};

}  // namespace aesbench::fpga
