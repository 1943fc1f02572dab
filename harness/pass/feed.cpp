#include "pass/feed.hpp"

namespace aesbench {
namespace {

// Calls a context directly, so that a few nanoseconds of work have no loop of ours around them.
class MessageFeed final : public Feed {
 public:
  MessageFeed(std::unique_ptr<Context> context, bool rekey)
      : context_(std::move(context)), rekey_(rekey) {}

  void prepare(Pass& pass) override {
    pass.prepare();
    if (!pass.shape().cipher.streams()) return;
    iv_ = iv_block(pass.messages()[0].message);
    context_->start(iv_);
  }

  void run(Pass& pass, std::uint64_t passes) override {
    pass.shape().cipher.streams() ? run_streaming(pass, passes) : run_whole(pass, passes);
  }

  void run_burst(Pass& pass, std::size_t) override { run(pass, 1); }

  Cost profile_burst(Pass& pass, std::size_t) override {
    const Message& message = pass.messages()[0].message;
    const PassShape& shape = pass.shape();
    if (shape.cipher.streams()) return context_->profile(message.in, message.out, message.bytes);
    CostSum costs;
    const auto profile = [&](const Message& part) {
      pass.burst(0).authentic[0] = profile_message(*context_, shape.cipher, part, costs);
    };
    shape.xts_unit ? for_each_data_unit(message, *shape.xts_unit, profile) : profile(message);
    return costs.total();
  }

  Allocate allocator() override {
    return [this](std::size_t bytes) { return context_->allocate(bytes); };
  }
  std::optional<Budget> budget() const override { return context_->budget(); }

 private:
  void run_streaming(const Pass& pass, std::uint64_t passes) {
    Context& context = *context_;
    const Message message = pass.messages()[0].message;
    if (!rekey_ && message.bytes % block_bytes == 0) {
      // One message continues the chain of the last, as in `openssl speed`.
      return context.process_repeatedly(message.in, message.out, message.bytes, passes);
    }
    for (; passes > 0; --passes) {
      if (rekey_) context.rekey(pass.keys()[0]);
      context.start(iv_);
      context.process(message.in, message.out, message.bytes);
    }
  }

  void run_whole(Pass& pass, std::uint64_t passes) {
    const Message message = pass.messages()[0].message;
    const auto process = [&context = *context_](const Message& part) {
      if (!context.process_whole(part)) throw WrongOutput("rejected a valid tag");
    };
    const std::size_t unit_bytes = pass.shape().xts_unit.value_or(message.bytes);
    const bool in_units = message.bytes > unit_bytes;
    const bool restore = pass.needs_restoring();
    for (; passes > 0; --passes) {
      if (rekey_) context_->rekey(pass.keys()[0]);
      if (restore) pass.restore(message);
      in_units ? for_each_data_unit(message, unit_bytes, process) : process(message);
    }
    pass.burst(0).authentic[0] = 1;
  }

  std::unique_ptr<Context> context_;
  bool rekey_;
  Block iv_{};
};

class BurstFeed final : public Feed {
 public:
  explicit BurstFeed(std::unique_ptr<BurstContext> context) : context_(std::move(context)) {}

  void run(Pass& pass, std::uint64_t passes) override {
    const std::size_t bursts = pass.shape().bursts();
    for (; passes > 0; --passes) {
      for (std::size_t index = 0; index < bursts; ++index) run_burst(pass, index);
    }
  }

  void run_burst(Pass& pass, std::size_t index) override {
    const Burst burst = pass.burst(index);
    if (pass.needs_restoring()) {
      for (const KeyedMessage& keyed : burst.messages) pass.restore(keyed.message);
    }
    const std::optional<std::size_t>& forged = pass.shape().forged;
    const bool holds_forgery = forged && *forged / pass.shape().burst == index;
    if (context_->process(burst) == holds_forgery) {
      throw WrongOutput(holds_forgery ? "accepted a forged tag" : "rejected a valid tag");
    }
  }

  Cost profile_burst(Pass& pass, std::size_t index) override {
    return context_->profile(pass.burst(index));
  }

  Allocate allocator() override {
    return [this](std::size_t bytes) { return context_->allocate(bytes); };
  }
  std::optional<Budget> budget() const override { return context_->budget(); }

 private:
  std::unique_ptr<BurstContext> context_;
};

class RekeyingBursts final : public BurstContext {
 public:
  RekeyingBursts(std::unique_ptr<Context> context, Cipher cipher, SeededKeys keys)
      : context_(std::move(context)), cipher_(cipher), keys_(std::move(keys)) {}

  bool process(const Burst& burst) override {
    bool all_authentic = true;
    for (std::size_t i = 0; i < burst.messages.size(); ++i) {
      context_->rekey(keys_[burst.messages[i].key]);
      const bool authentic = process_message(*context_, cipher_, burst.messages[i].message);
      burst.authentic[i] = authentic;
      all_authentic &= authentic;
    }
    return all_authentic;
  }

  Buffer allocate(std::size_t bytes) override { return context_->allocate(bytes); }

 private:
  std::unique_ptr<Context> context_;
  Cipher cipher_;
  SeededKeys keys_;
};

}  // namespace

std::unique_ptr<Feed> message_feed(std::unique_ptr<Context> context, bool rekey) {
  return std::make_unique<MessageFeed>(std::move(context), rekey);
}

std::unique_ptr<Feed> burst_feed(std::unique_ptr<BurstContext> context) {
  return std::make_unique<BurstFeed>(std::move(context));
}

std::unique_ptr<BurstContext> rekeying_bursts(std::unique_ptr<Context> context, Cipher cipher,
                                              SeededKeys keys) {
  return std::make_unique<RekeyingBursts>(std::move(context), cipher, std::move(keys));
}

}  // namespace aesbench
