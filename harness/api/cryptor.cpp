#include "aesbench/cryptor.hpp"

#include <fmt/format.h>
#include <openssl/crypto.h>

#include <algorithm>

#include "api/partial_blocks.hpp"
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

void check_iv(Cipher cipher, Bytes iv) {
  if (cipher.mode == Mode::gcm ? iv.empty() : iv.size() != cipher.iv_bytes()) {
    throw InputError(fmt::format("the IV has {} bytes; {} takes {} ({} hex digits)", iv.size(),
                                 to_string(cipher), cipher.iv_bytes(), 2 * cipher.iv_bytes()));
  }
}

void check_whole_blocks(Cipher cipher, std::size_t bytes) {
  if (cipher.whole_blocks() && bytes % block_bytes != 0) {
    throw InputError(
        fmt::format("{} takes whole 16-byte blocks, not {} bytes", to_string(cipher), bytes));
  }
}

void check_message(Cipher cipher, const Message& message) {
  check_iv(cipher, message.iv);
  check_apart_or_same(message.in, message.out, message.bytes);
  check_whole_blocks(cipher, message.bytes);
  if (cipher.mode == Mode::xts && (message.bytes < block_bytes || message.bytes > max_xts_bytes)) {
    throw InputError(fmt::format("an XTS data unit has 16 B to 16 MiB, not {} B", message.bytes));
  }
  if (cipher.mode != Mode::gcm) {
    if (message.bytes == 0) throw InputError("only a GCM message may be empty");
    return;
  }
  if (message.tag.size() < 4 || message.tag.size() > block_bytes) {
    throw InputError(fmt::format("a GCM tag has 4 to 16 bytes, not {}", message.tag.size()));
  }
  if (std::uint64_t{message.bytes} > max_gcm_bytes) {
    throw InputError("a GCM message must be under 64 GiB");
  }
}

// Such a key breaks XTS (FIPS 140-3 IG C.I). What one has encrypted can still be read.
void check_xts_key(Cipher cipher, Direction direction, Bytes key) {
  if (cipher.mode != Mode::xts || direction != Direction::encrypt) return;
  const std::size_t half = cipher.key_bytes() / 2;
  if (key.size() == 2 * half && CRYPTO_memcmp(key.data(), key.data() + half, half) == 0) {
    throw InputError("the two halves of the XTS key are equal, which is unsafe; use a random key");
  }
}

}  // namespace

struct Cryptor::Leftover : Keystream {};

Cryptor::Cryptor(const Target& target, Cipher cipher, Direction direction, Bytes key)
    : cipher_(cipher), keystream_(std::make_unique<Leftover>()) {
  check_xts_key(cipher, direction, key);
  target.probe();
  context_ = open_witnessed(target, cipher, direction, key);
}

Cryptor::Cryptor(Cryptor&&) noexcept = default;
Cryptor& Cryptor::operator=(Cryptor&&) noexcept = default;
Cryptor::~Cryptor() = default;

void Cryptor::start(Bytes iv) {
  if (!cipher_.streams()) throw InputError(to_string(cipher_) + " takes whole messages only");
  check_iv(cipher_, iv);
  Block block{};
  std::copy(iv.begin(), iv.end(), block.begin());
  context_->start(block);
  started_ = true;
  keystream_->used = 0;
}

void Cryptor::update(Bytes in, std::span<std::uint8_t> out) {
  if (!started_) throw InputError("no message is open; call start() first");
  if (out.size() < in.size()) throw InputError("the output is shorter than the input");
  check_apart_or_same(in.data(), out.data(), in.size());
  check_whole_blocks(cipher_, in.size());
  if (in.empty()) return;
  const auto process = [&](const std::uint8_t* from, std::uint8_t* to, std::size_t bytes) {
    context_->process(from, to, bytes);
  };
  // Only a keystream that does not depend on the text can be made ahead of it.
  if (cipher_.mode == Mode::ctr || cipher_.mode == Mode::ofb) {
    keystream_->apply(in, out.data(), process);
  } else {
    process(in.data(), out.data(), in.size());
    started_ = in.size() % block_bytes == 0;
  }
}

void Cryptor::process_whole(const Message& message) {
  if (cipher_.streams()) throw InputError(to_string(cipher_) + " takes start() and update()");
  check_message(cipher_, message);
  if (!process_message(*context_, cipher_, message)) {
    throw AuthenticationError("the tag does not match: wrong key, or altered data");
  }
}

BurstCryptor::BurstCryptor(const Target& target, Cipher cipher, Direction direction,
                           std::span<const Bytes> keys)
    : cipher_(cipher), key_count_(keys.size()) {
  for (const Bytes key : keys) check_xts_key(cipher, direction, key);
  target.probe();
  context_ = open_witnessed_bursts(target, cipher, direction, keys);
}

Burst BurstCryptor::checked_burst(std::span<const KeyedMessage> messages) {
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
  authentic_.assign(messages.size(), 1);
  return {messages, authentic_};
}

std::vector<bool> BurstCryptor::process(std::span<const KeyedMessage> messages) {
  if (messages.empty()) return {};
  context_->process(checked_burst(messages));
  return {authentic_.begin(), authentic_.end()};
}

std::vector<bool> BurstCryptor::profile(std::span<const KeyedMessage> messages, Cost& cost) {
  cost = {};
  if (messages.empty()) return {};
  cost = context_->profile(checked_burst(messages));
  return {authentic_.begin(), authentic_.end()};
}

}  // namespace aesbench
