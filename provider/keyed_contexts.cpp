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
  contexts_ = {};
  if (configuration_.min_bytes == 0) for_call(0, direction);
}

Bytes KeyedContexts::key() const {
  require(has_key_, "no key set");
  return Bytes(key_).first(cipher_.key_bytes());
}

Direction KeyedContexts::run_as(Direction direction) const {
  return cipher_.mode == Mode::ctr ? Direction::encrypt : direction;
}

KeyedContexts::Contexts& KeyedContexts::contexts_for(Direction direction) {
  return contexts_[run_as(direction) == Direction::encrypt ? 0 : 1];
}

std::unique_ptr<Context> KeyedContexts::open(const Target& target, Direction direction) const {
  const Bytes known_key = key();
  target.probe();
  return target.open(cipher_, run_as(direction), known_key);
}

Context& KeyedContexts::on_cpu(Direction direction) {
  std::unique_ptr<Context>& context = contexts_for(direction).on_cpu;
  if (!context) context = open(configuration_.cpu, direction);
  return *context;
}

Context& KeyedContexts::for_call(std::size_t bytes, Direction direction) {
  if (bytes < configuration_.min_bytes) return on_cpu(direction);
  Contexts& contexts = contexts_for(direction);
  if (!contexts.on_device && !contexts.device_refused) {
    contexts.device_refused =
        !accepts([&] { contexts.on_device = open(configuration_.device, direction); });
  }
  return contexts.on_device ? *contexts.on_device : on_cpu(direction);
}

Context* KeyedContexts::witness_for(const Context& context, Direction direction) {
  if (!configuration_.runs_users_code) return nullptr;
  return &context == contexts_for(direction).on_device.get() ? &on_cpu(direction) : nullptr;
}

bool KeyedContexts::process_whole(const Message& message, Direction direction) {
  const std::size_t call_bytes = message.bytes + message.additional_data.size();
  Context& context = for_call(call_bytes, direction);
  Context* witness = witness_for(context, direction);
  if (witness == nullptr) return process_message(context, cipher_, message);

  Testimony testimony(message.bytes);
  std::vector<std::uint8_t> tag(message.tag.begin(), message.tag.end());
  Message copy = message;
  copy.out = testimony.data();
  copy.tag = tag;
  const bool expected = process_message(*witness, cipher_, copy);
  bool authentic = false;
  if (!accepts([&] { authentic = process_message(context, cipher_, message); })) {
    testimony.copy_to(message.out);
    std::ranges::copy(tag, message.tag.begin());
    return expected;
  }
  testimony.confirm(message.out, authentic == expected && std::ranges::equal(tag, message.tag));
  return authentic;
}

Testimony::~Testimony() {
  if (!expected_.empty()) common::wipe(expected_.data(), expected_.size());
}

void Testimony::copy_to(std::uint8_t* out) const { std::ranges::copy(expected_, out); }

void Testimony::confirm(std::uint8_t* out, bool agrees) const {
  if (agrees && std::equal(expected_.begin(), expected_.end(), out)) return;
  std::fill_n(out, expected_.size(), 0);
  throw DeviceError("your program's output is not that of this cipher");
}

}  // namespace aesbench::provider
