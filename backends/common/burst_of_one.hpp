#pragma once

#include <memory>

#include "aesbench/burst.hpp"

namespace aesbench::common {

// An XTS or GCM context, for a device that runs those modes only as bursts.
class BurstOfOne final : public Context {
 public:
  explicit BurstOfOne(std::unique_ptr<BurstContext> bursts) : bursts_(std::move(bursts)) {}

  void start(const Block&) override { refuse(); }
  void process(const std::uint8_t*, std::uint8_t*, std::size_t) override { refuse(); }

  bool process_whole(const Message& message) override {
    const KeyedMessage keyed{message};
    std::uint8_t authentic = 1;
    return bursts_->process({{&keyed, 1}, {&authentic, 1}});
  }

  bool profile_whole(const Message& message, Cost& cost) override {
    const KeyedMessage keyed{message};
    std::uint8_t authentic = 1;
    cost = bursts_->profile({{&keyed, 1}, {&authentic, 1}});
    return authentic != 0;
  }

  Buffer allocate(std::size_t bytes) override { return bursts_->allocate(bytes); }
  std::optional<Budget> budget() const override { return bursts_->budget(); }

 private:
  static void refuse() { throw Unsupported("XTS and GCM take whole messages"); }

  std::unique_ptr<BurstContext> bursts_;
};

}  // namespace aesbench::common
