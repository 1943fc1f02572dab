#include "api/witness.hpp"

#include <openssl/crypto.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "api/openssl_context.hpp"

namespace aesbench {
namespace {

// What the witness made of a copy of a burst. It goes first, since the burst may be in place.
class Testimony {
 public:
  Testimony(BurstContext& witness, const Burst& burst)
      : burst_(burst),
        copies_(burst.messages.begin(), burst.messages.end()),
        authentic_(copies_.size(), 1) {
    std::size_t bytes = 0;
    for (const auto& [message, key] : copies_) bytes += 2 * message.bytes + message.tag.size();
    memory_.resize(bytes);
    std::uint8_t* free = memory_.data();
    for (auto& [message, key] : copies_) {
      std::uint8_t* const in = free;
      std::uint8_t* const out = std::copy_n(message.in, message.bytes, in);
      std::uint8_t* const tag = out + message.bytes;
      free = std::ranges::copy(message.tag, tag).out;
      message = {message.iv, message.additional_data, in, out, message.bytes, {tag, free}};
    }
    witness.run({copies_, authentic_});
  }
  Testimony(const Testimony&) = delete;
  Testimony& operator=(const Testimony&) = delete;
  ~Testimony() { OPENSSL_cleanse(memory_.data(), memory_.size()); }

  bool agrees() const {
    for (std::size_t i = 0; i < copies_.size(); ++i) {
      const Message& expected = copies_[i].message;
      const Message& found = burst_.messages[i].message;
      if ((burst_.authentic[i] != 0) != (authentic_[i] != 0) ||
          !std::ranges::equal(found.tag, expected.tag) ||
          !std::equal(found.out, found.out + found.bytes, expected.out)) {
        return false;
      }
    }
    return true;
  }

  void put_input_back() const {
    for (std::size_t i = 0; i < copies_.size(); ++i) {
      const Message& message = burst_.messages[i].message;
      if (message.in == message.out) std::copy_n(copies_[i].message.in, message.bytes, message.out);
    }
  }

 private:
  Burst burst_;
  std::vector<KeyedMessage> copies_;
  std::vector<std::uint8_t> authentic_;
  std::vector<std::uint8_t> memory_;  // each message's input, output and tag
};

class Witnessed final : public BurstContext {
 public:
  Witnessed(std::unique_ptr<BurstContext> suspect, std::unique_ptr<BurstContext> witness)
      : suspect_(std::move(suspect)), witness_(std::move(witness)) {}

  void submit(const Burst& burst) override {
    const Testimony testimony(*witness_, burst);
    try {
      suspect_->run(burst);
    } catch (const Unsupported&) {
      testimony.put_input_back();  // a user's code may refuse halfway
      throw;
    }
    if (testimony.agrees()) return;
    for (const auto& [message, key] : burst.messages) std::fill_n(message.out, message.bytes, 0);
    throw DeviceError(
        "your program's output is not that of this cipher; `aesbench verify` shows which cases "
        "fail");
  }

 private:
  std::unique_ptr<BurstContext> suspect_;
  std::unique_ptr<BurstContext> witness_;
};

}  // namespace

std::unique_ptr<BurstContext> open_witnessed(const Target& target, Cipher cipher,
                                             Direction direction, std::span<const Bytes> keys,
                                             Demand demand) {
  target.probe();
  std::unique_ptr<BurstContext> context = target.open(cipher, direction, keys, demand);
  if (!target.runs_users_code()) return context;
  std::vector<std::unique_ptr<Context>> witnesses;
  witnesses.reserve(keys.size());
  for (const Bytes key : keys) witnesses.push_back(openssl_context(cipher, direction, key));
  return std::make_unique<Witnessed>(std::move(context), one_by_one(std::move(witnesses), cipher));
}

}  // namespace aesbench
