#include "native/context.hpp"

#include <chrono>
#include <cstring>

#include "common/wipe.hpp"
#include "native/key_row.hpp"
#include "native/key_store.hpp"

namespace aesbench::native {
namespace {

// With native.limit=on: the rate that the kernel's instructions allow, if nothing else took time.
class InstructionLimit {
 public:
  InstructionLimit(const Routines& routines, const Request& request)
      : run_(request.settings.text("limit") == "on" ? routines.run_limit : nullptr),
        rounds_(request.cipher.rounds()) {}

  Cost as_cost() const {
    if (run_ == nullptr) return {};
    constexpr std::size_t blocks = 48 << 10;  // tens of microseconds, in whole turns of the loops
    const auto began = std::chrono::steady_clock::now();
    run_(rounds_, blocks);
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - began;
    const double rate = static_cast<double>(blocks * block_bytes) / seconds.count();
    return {.counters = {{"limit_bytes_per_second", rate, Counter::Kind::level}}};
  }

 private:
  decltype(Routines::run_limit) run_;
  int rounds_;
};

// For bursts of one, which need none of the sorting that lets a burst's messages share the CPU.
class LoneMessages final : public BurstContext {
 public:
  LoneMessages(const Routines& routines, const Request& request, std::span<const Bytes> keys)
      : routines_(routines),
        link_(request.cipher.info().link),
        limit_(routines, request),
        keys_(routines, request, keys, KeyStore::Use::lone_messages),
        stream_{{}, keys_.row().first} {}
  ~LoneMessages() override { common::wipe(stream_.chain, sizeof stream_.chain); }

  void submit(const Burst& burst) override {
    if (burst.cost != nullptr) [[unlikely]]
      *burst.cost = limit_.as_cost();
    const auto& [message, key] = burst.messages[0];
    pick_key(key);
    if (link_ == Link::unbreakable)
      return give_verdict(burst, 0, routines_.process_whole(stream_.key, message));
    if (!burst.continues) start(message.iv.data());
    routines_.process(stream_, message.in, message.out, message.bytes);
  }

  void repeat(Burst burst, std::uint64_t times, bool chains) override {
    const Message message = burst.messages[0].message;
    pick_key(burst.messages[0].key);
    if (link_ == Link::unbreakable) {
      while (times > 0 && routines_.process_whole(stream_.key, message)) --times;
      return give_verdict(burst, 0, times == 0);
    }
    const Block iv = iv_block(message);
    if (!burst.continues) start(iv.data());
    for (; times > 0; --times) {
      if (!chains) start(iv.data());
      routines_.process(stream_, message.in, message.out, message.bytes);
    }
  }

  void rekey(Bytes key) override {
    // A key that replaces another may serve just one message.
    stream_.key.hash.top_power = HashKey::few_powers;
    routines_.set_key(stream_.key, key.data());
  }

 private:
  void pick_key(std::uint32_t key) {
    if (keys_.row().count > 1) stream_.key = key_at(keys_.row(), key);
  }

  void start(const std::uint8_t* iv) {
    if (link_ == Link::nothing) return;
    if (link_ != Link::counter)
      return static_cast<void>(std::memcpy(stream_.chain, iv, block_bytes));
    // In one store, which a load of the whole counter can then take without waiting.
    using Halves [[gnu::vector_size(block_bytes)]] = std::uint64_t;
    std::array<std::uint64_t, 2> halves;
    std::memcpy(halves.data(), iv, block_bytes);
    const Halves reversed = {__builtin_bswap64(halves[1]), __builtin_bswap64(halves[0])};
    std::memcpy(stream_.chain, &reversed, block_bytes);
  }

  Routines routines_;
  Link link_;
  InstructionLimit limit_;
  KeyStore keys_;
  Stream stream_;
};

class NativeBursts final : public BurstContext {
 public:
  NativeBursts(const Routines& routines, const Request& request, std::span<const Bytes> keys)
      : routines_(routines),
        limit_(routines, request),
        keys_(routines, request, keys, KeyStore::Use::bursts) {}

  void submit(const Burst& burst) override {
    routines_.process_burst(keys_.row(), burst);
    if (burst.cost != nullptr) *burst.cost = limit_.as_cost();
  }

  void rekey(Bytes key) override { routines_.set_key(keys_.row().first, key.data()); }

 private:
  Routines routines_;
  InstructionLimit limit_;
  KeyStore keys_;
};

}  // namespace

std::unique_ptr<BurstContext> open_context(const Routines& routines, const Request& request,
                                           std::span<const Bytes> keys) {
  if (request.demand.burst == 1) return std::make_unique<LoneMessages>(routines, request, keys);
  return std::make_unique<NativeBursts>(routines, request, keys);
}

std::vector<Mode> native_modes() {
  using enum Mode;
  return {ecb, cbc, ctr, cfb, ofb, xts, gcm, ccm, gcm_siv};
}

std::vector<Setting> context_settings() {
  return {
      Setting::integer("streaming", 8 << 20, 16, 1 << 30,
                       "on x86, output of at least this many bytes bypasses the caches"),
      Setting::choice("limit", {"off", "on"},
                      "also times only the instructions that the mode needs, and reports that "
                      "upper bound as a counter"),
      Setting::choice("streams", {"auto", "16", "32"},
                      "how many messages `vaes512` encrypts at once in CBC; auto is 32 on Zen 5 "
                      "and later, and otherwise 16"),
      Setting::choice("avx", {"auto", "off"}, "off keeps `aesni` and `bitsliced` from using AVX")};
}

}  // namespace aesbench::native
