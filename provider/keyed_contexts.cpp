#include "keyed_contexts.hpp"

#include <algorithm>
#include <utility>

#include "api/witness.hpp"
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
  last_used_ = nullptr;
  if (configuration_.min_bytes == 0) on_device(direction);
}

Bytes KeyedContexts::key() const {
  require(has_key_, "no key set");
  return Bytes(key_).first(cipher_.key_bytes());
}

Direction KeyedContexts::run_as(Direction direction) const {
  return cipher_.info().link == Link::counter ? Direction::encrypt : direction;
}

KeyedContexts::Contexts& KeyedContexts::contexts_for(Direction direction) {
  return contexts_[run_as(direction) == Direction::encrypt ? 0 : 1];
}

std::unique_ptr<BurstContext> KeyedContexts::open(const Target& target, Direction direction) const {
  const Bytes known_key = key();
  return open_witnessed(target, cipher_, run_as(direction), {&known_key, 1}, lone_messages);
}

BurstContext& KeyedContexts::on_cpu(Direction direction) {
  std::unique_ptr<BurstContext>& context = contexts_for(direction).on_cpu;
  if (!context) context = open(configuration_.cpu, direction);
  return *context;
}

BurstContext* KeyedContexts::on_device(Direction direction) {
  Contexts& contexts = contexts_for(direction);
  if (contexts.on_device || contexts.device_refused) return contexts.on_device.get();
  try {
    contexts.on_device = open(configuration_.device, direction);
  } catch (const Unsupported& refusal) {
    configuration_.announce_openssl(cipher_, refusal.what());
    contexts.device_refused = true;
  }
  return contexts.on_device.get();
}

bool KeyedContexts::run(const Message& message, Direction direction, std::size_t call_bytes,
                        bool continues) {
  const auto run_on = [&](BurstContext& context) {
    const bool holds_chain = std::exchange(last_used_, &context) == &context;
    return run_alone(context, message, nullptr, continues && holds_chain);
  };
  if (BurstContext* device =
          call_bytes < configuration_.min_bytes ? nullptr : on_device(direction)) {
    try {
      return run_on(*device);
    } catch (const Unsupported& refusal) {
      configuration_.announce_openssl(cipher_, refusal.what());
    }
  }
  return run_on(on_cpu(direction));
}

}  // namespace aesbench::provider
