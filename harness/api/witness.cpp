#include "api/witness.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <utility>

#include "api/openssl_context.hpp"
#include "api/selection.hpp"

namespace aesbench {
namespace {

// What the witness made of a message. It comes first, since the message may be worked on in place.
class Expected {
 public:
  // Of a piece of a stream.
  Expected(Context& witness, const std::uint8_t* in, std::size_t bytes) : output_(bytes) {
    witness.process(in, output_.data(), bytes);
  }

  Expected(Context& witness, Cipher cipher, Message message)
      : output_(message.bytes), tag_(message.tag.begin(), message.tag.end()) {
    message.out = output_.data();
    message.tag = tag_;
    authentic_ = process_message(witness, cipher, message);
  }

  Expected(const Expected&) = delete;
  Expected& operator=(const Expected&) = delete;
  ~Expected() {
    if (!output_.empty()) explicit_bzero(output_.data(), output_.size());
  }

  bool matches(const std::uint8_t* out, Bytes tag = {}, bool authentic = true) const {
    return authentic == authentic_ && std::ranges::equal(tag, tag_) &&
           std::equal(output_.begin(), output_.end(), out);
  }

 private:
  std::vector<std::uint8_t> output_;
  std::vector<std::uint8_t> tag_;
  bool authentic_ = true;
};

[[noreturn]] void refuse_output() {
  throw DeviceError("your program's output is not that of this cipher; try `aesbench verify`");
}

class WitnessedContext final : public Context {
 public:
  WitnessedContext(std::unique_ptr<Context> context, Cipher cipher, Direction direction, Bytes key)
      : context_(std::move(context)),
        witness_(openssl_context(cipher, direction, key)),
        cipher_(cipher) {}

  void start(const Block& iv) override {
    witness_->start(iv);
    context_->start(iv);
  }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    const Expected expected(*witness_, in, bytes);
    context_->process(in, out, bytes);
    if (expected.matches(out)) return;
    std::fill_n(out, bytes, 0);
    refuse_output();
  }

  bool process_whole(const Message& message) override {
    const Expected expected(*witness_, cipher_, message);
    const bool authentic = process_message(*context_, cipher_, message);
    if (expected.matches(message.out, message.tag, authentic)) return authentic;
    std::fill_n(message.out, message.bytes, 0);
    refuse_output();
  }

 private:
  std::unique_ptr<Context> context_;
  std::unique_ptr<Context> witness_;
  Cipher cipher_;
};

class WitnessedBursts final : public BurstContext {
 public:
  WitnessedBursts(std::unique_ptr<BurstContext> context, Cipher cipher, Direction direction,
                  std::span<const Bytes> keys)
      : context_(std::move(context)), cipher_(cipher) {
    for (const Bytes key : keys) witnesses_.push_back(openssl_context(cipher, direction, key));
  }

  bool process(const Burst& burst) override {
    const std::deque<Expected> expected = expect(burst);
    const bool all_authentic = context_->process(burst);
    confirm(burst, expected);
    return all_authentic;
  }

  Cost profile(const Burst& burst) override {
    const std::deque<Expected> expected = expect(burst);
    Cost cost = context_->profile(burst);
    confirm(burst, expected);
    return cost;
  }

 private:
  std::deque<Expected> expect(const Burst& burst) const {
    std::deque<Expected> expected;
    for (const auto& [message, key] : burst.messages) {
      expected.emplace_back(*witnesses_[key], cipher_, message);
    }
    return expected;
  }

  static void confirm(const Burst& burst, const std::deque<Expected>& expected) {
    bool all_match = true;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const Message& message = burst.messages[i].message;
      all_match &= expected[i].matches(message.out, message.tag, burst.authentic[i] != 0);
    }
    if (all_match) return;
    for (const auto& [message, key] : burst.messages) std::fill_n(message.out, message.bytes, 0);
    refuse_output();
  }

  std::unique_ptr<BurstContext> context_;
  std::vector<std::unique_ptr<Context>> witnesses_;
  Cipher cipher_;
};

}  // namespace

std::unique_ptr<Context> open_witnessed(const Target& target, Cipher cipher, Direction direction,
                                        Bytes key) {
  std::unique_ptr<Context> context = target.open(cipher, direction, key);
  if (!runs_users_code(target)) return context;
  return std::make_unique<WitnessedContext>(std::move(context), cipher, direction, key);
}

std::unique_ptr<BurstContext> open_witnessed_bursts(const Target& target, Cipher cipher,
                                                    Direction direction,
                                                    std::span<const Bytes> keys) {
  std::unique_ptr<BurstContext> context = target.open_bursts(cipher, direction, keys);
  if (!runs_users_code(target)) return context;
  return std::make_unique<WitnessedBursts>(std::move(context), cipher, direction, keys);
}

}  // namespace aesbench
