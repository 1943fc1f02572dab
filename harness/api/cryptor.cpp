#include "aesbench/cryptor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "api/message_stream.hpp"
#include "api/witness.hpp"

namespace aesbench {
namespace {

void check_apart_or_same(const std::uint8_t* in, const std::uint8_t* out, std::size_t bytes) {
  const auto from = reinterpret_cast<std::uintptr_t>(in);
  const auto to = reinterpret_cast<std::uintptr_t>(out);
  if (from != to && std::max(from, to) - std::min(from, to) < bytes) {
    throw InputError("input and output overlap in part; use one buffer or two separate ones");
  }
}

void check_lengths(Cipher cipher, std::size_t text_bytes, std::size_t iv_bytes,
                   std::size_t tag_bytes = 0) {
  const std::string why = why_unfit(cipher, text_bytes, iv_bytes, tag_bytes);
  if (!why.empty()) throw InputError(why);
}

void check_message(Cipher cipher, const Message& message) {
  check_lengths(cipher, message.bytes, message.iv.size(), message.tag.size());
  check_apart_or_same(message.in, message.out, message.bytes);
}

std::unique_ptr<BurstContext> open_safely(const Target& target, Cipher cipher, Direction direction,
                                          std::span<const Bytes> keys, Demand demand) {
  const auto is_weak = [&](Bytes key) { return has_equal_parts(cipher, key); };
  if (direction == Direction::encrypt && std::ranges::any_of(keys, is_weak)) {
    throw InputError("the two halves of the XTS key are equal, which is unsafe; use a random key");
  }
  return open_witnessed(target, cipher, direction, keys, demand);
}

}  // namespace

Cryptor::Cryptor(const Target& target, Cipher cipher, Direction direction, Bytes key)
    : cipher_(cipher),
      context_(open_safely(target, cipher, direction, {&key, 1}, lone_messages)),
      stream_(std::make_unique<MessageStream>(cipher, direction)) {}

Cryptor::Cryptor(Cryptor&&) noexcept = default;
Cryptor& Cryptor::operator=(Cryptor&&) noexcept = default;
Cryptor::~Cryptor() = default;

void Cryptor::start(Bytes iv) {
  if (!cipher_.streams())
    throw InputError(to_string(cipher_) + " takes whole messages only; call process_whole()");
  check_lengths(cipher_, block_bytes, iv.size());
  Block block{};
  std::copy(iv.begin(), iv.end(), block.begin());
  stream_->start(block);
  started_ = true;
}

void Cryptor::update(Bytes in, std::span<std::uint8_t> out) {
  if (!started_) throw InputError("no message is open; call start() first");
  if (out.size() < in.size()) throw InputError("the output is shorter than the input");
  check_apart_or_same(in.data(), out.data(), in.size());
  if (in.empty()) return;
  check_lengths(cipher_, in.size(), cipher_.iv_bytes());
  stream_->update(in, out.data(), [&](const Message& piece, bool continues) {
    run_alone(*context_, piece, nullptr, continues);
  });
  started_ = stream_->takes_any_length() || in.size() % block_bytes == 0;
}

void Cryptor::process_whole(const Message& message) {
  if (cipher_.streams())
    throw InputError(to_string(cipher_) + " takes start() and update(), and not process_whole()");
  check_message(cipher_, message);
  if (!run_alone(*context_, message)) {
    throw AuthenticationError(
        "the tag does not match, so the key is wrong or the data was altered");
  }
}

BurstCryptor::BurstCryptor(const Target& target, Cipher cipher, Direction direction,
                           std::span<const Bytes> keys)
    : cipher_(cipher),
      key_count_(keys.size()),
      context_(open_safely(target, cipher, direction, keys, {})) {}

std::vector<bool> BurstCryptor::run(std::span<const KeyedMessage> messages, Cost* cost) {
  if (messages.empty()) return {};
  for (std::size_t i = 0; i < messages.size(); ++i) {
    try {
      if (messages[i].key >= key_count_) {
        throw InputError(fmt::format("it names key {}, and the keys are 0 to {}", messages[i].key,
                                     key_count_ - 1));
      }
      check_message(cipher_, messages[i].message);
    } catch (const InputError& error) {
      throw InputError(fmt::format("message {} of the burst: {}", i, error.what()));
    }
  }
  std::vector<std::uint8_t> authentic(messages.size(), 1);
  context_->run({messages, authentic, cost});
  return {authentic.begin(), authentic.end()};
}

std::vector<bool> BurstCryptor::process(std::span<const KeyedMessage> messages) {
  return run(messages, nullptr);
}

std::vector<bool> BurstCryptor::profile(std::span<const KeyedMessage> messages, Cost& cost) {
  cost = {};
  return run(messages, &cost);
}

}  // namespace aesbench
