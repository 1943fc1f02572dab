// Bursts for a kernel that takes one message at a time. Unlike the default, which opens a context
// for each key, it keeps the device's buffers once, however many keys there are.
#pragma once

#include <memory>

#include "aesbench/burst.hpp"

namespace aesbench::common {

// A context that was opened with one or more keys, and begins with the first.
class ManyKeyContext : public Context {
 public:
  // start() follows.
  void pick_key(std::uint32_t place) { picked_ = place; }

 protected:
  std::uint32_t picked_key() const { return picked_; }

 private:
  std::uint32_t picked_ = 0;
};

class KeyByKey final : public BurstContext {
 public:
  KeyByKey(std::unique_ptr<ManyKeyContext> context, Cipher cipher)
      : context_(std::move(context)), cipher_(cipher) {}

  // No such kernel has GCM, so every message is authentic.
  bool process(const Burst& burst) override {
    for (const auto& [message, key] : burst.messages) {
      context_->pick_key(key);
      process_message(*context_, cipher_, message);
    }
    return true;
  }

  Cost profile(const Burst& burst) override {
    CostSum costs;
    for (const auto& [message, key] : burst.messages) {
      context_->pick_key(key);
      profile_message(*context_, cipher_, message, costs);
    }
    return costs.total();
  }

  Buffer allocate(std::size_t bytes) override { return context_->allocate(bytes); }
  std::optional<Budget> budget() const override { return context_->budget(); }

 private:
  std::unique_ptr<ManyKeyContext> context_;
  Cipher cipher_;
};

}  // namespace aesbench::common
