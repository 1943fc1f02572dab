#include "keyed_contexts.hpp"

#include <algorithm>

#include "common/wipe.hpp"

namespace aesbench::provider {

KeyedContexts::KeyedContexts(const Configuration& configuration, Cipher cipher)
    : configuration_(configuration), cipher_(cipher) {}

KeyedContexts::KeyedContexts(const KeyedContexts& other)
    : configuration_(other.configuration_),
      cipher_(other.cipher_),
      key_(other.key_),
      has_key_(other.has_key_) {}

KeyedContexts::~KeyedContexts() { common::wipe(key_.data(), key_.size()); }

void KeyedContexts::set_key(Bytes key, Direction direction) {
  require(key.size() == cipher_.key_bytes(), "invalid key length");
  std::ranges::copy(key, key_.begin());
  has_key_ = true;
  on_device_ = {};
  on_cpu_ = {};
  if (configuration_.min_bytes == 0) opened(configuration_.device, on_device_, direction);
}

Bytes KeyedContexts::key() const {
  require(has_key_, "no key set");
  return Bytes(key_).first(cipher_.key_bytes());
}

Context& KeyedContexts::opened(const Target& target, ByDirection& contexts, Direction direction) {
  if (cipher_.mode == Mode::ctr) direction = Direction::encrypt;
  std::unique_ptr<Context>& context = contexts[direction == Direction::encrypt ? 0 : 1];
  if (!context) {
    const Bytes known_key = key();
    target.probe();
    context = target.open(cipher_, direction, known_key);
  }
  return *context;
}

Context& KeyedContexts::for_call(std::size_t bytes, Direction direction) {
  if (bytes < configuration_.min_bytes) return opened(configuration_.cpu, on_cpu_, direction);
  return opened(configuration_.device, on_device_, direction);
}

Context* KeyedContexts::witness_for_call(std::size_t bytes, Direction direction) {
  if (!configuration_.runs_users_code || bytes < configuration_.min_bytes) return nullptr;
  return &opened(configuration_.cpu, on_cpu_, direction);
}

bool KeyedContexts::process_whole(const Message& message, Direction direction) {
  const std::size_t call_bytes = message.bytes + message.additional_data.size();
  Context& context = for_call(call_bytes, direction);
  Context* witness = witness_for_call(call_bytes, direction);
  if (witness == nullptr) return process_message(context, cipher_, message);

  Testimony testimony(message.bytes);
  std::vector<std::uint8_t> tag(message.tag.begin(), message.tag.end());
  Message copy = message;
  copy.out = testimony.data();
  copy.tag = tag;
  const bool expected = process_message(*witness, cipher_, copy);
  const bool authentic = process_message(context, cipher_, message);
  testimony.confirm(message.out, authentic == expected && std::ranges::equal(tag, message.tag));
  return authentic;
}

Testimony::~Testimony() {
  if (!expected_.empty()) common::wipe(expected_.data(), expected_.size());
}

void Testimony::confirm(std::uint8_t* out, bool agrees) const {
  if (agrees && std::equal(expected_.begin(), expected_.end(), out)) return;
  std::fill_n(out, expected_.size(), 0);
  throw DeviceError("your program's output is not that of this cipher");
}

}  // namespace aesbench::provider
