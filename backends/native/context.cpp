#include "native/context.hpp"

#include <algorithm>
#include <bit>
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
      : routines_(routines),
        cipher_(request.cipher),
        wanted_(request.settings.text("limit") == "on" && routines.issue_rounds != nullptr) {}

  Cost as_cost() const {
    if (!wanted_) return {};
    constexpr std::size_t blocks = 48 << 10;  // tens of microseconds, in whole turns of the loops
    constexpr int multiplications = 3;        // Karatsuba's
    double seconds = time(routines_.issue_rounds, blocks * cipher_.rounds());
    if (cipher_.mode == Mode::gcm) {
      seconds = std::max(seconds, time(routines_.issue_multiplications, blocks * multiplications));
    }
    const double rate = static_cast<double>(blocks * block_bytes) / seconds;
    return {.counters = {{"limit_bytes_per_second", rate, Counter::Kind::level}}};
  }

 private:
  static double time(void (*issue)(std::size_t), std::size_t count) {
    const auto began = std::chrono::steady_clock::now();
    issue(count);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  }

  Routines routines_;
  Cipher cipher_;
  bool wanted_;
};

class NativeContext final : public Context {
 public:
  NativeContext(const Routines& routines, const Request& request, Bytes key)
      : routines_(routines),
        counts_(request.cipher.mode == Mode::ctr),
        limit_(routines, request),
        keys_(routines, request, 1, KeyStore::Use::one_key),
        stream_{{}, keys_.row().first} {
    routines_.set_key(stream_.key, key.data());
  }
  ~NativeContext() override { common::wipe(stream_.chain, sizeof stream_.chain); }

  void rekey(Bytes key) override {
    // A key that replaces another may serve just one message.
    stream_.key.hash.top_power = HashKey::few_powers;
    routines_.set_key(stream_.key, key.data());
  }

  void start(const Block& iv) override {
    if (!counts_) return static_cast<void>(std::memcpy(stream_.chain, iv.data(), block_bytes));
    // In one store, which a load of the whole counter can then take without waiting.
    using Halves [[gnu::vector_size(block_bytes)]] = std::uint64_t;
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(iv);
    const Halves reversed = {__builtin_bswap64(halves[1]), __builtin_bswap64(halves[0])};
    std::memcpy(stream_.chain, &reversed, block_bytes);
  }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    routines_.process(stream_, in, out, bytes);
  }

  bool process_whole(const Message& message) override {
    return routines_.process_whole(stream_.key, message);
  }

  Cost profile(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    process(in, out, bytes);
    return limit_.as_cost();
  }

  bool profile_whole(const Message& message, Cost& cost) override {
    cost = limit_.as_cost();
    return process_whole(message);
  }

 private:
  Routines routines_;
  bool counts_;
  InstructionLimit limit_;
  KeyStore keys_;
  Stream stream_;
};

class NativeBursts final : public BurstContext {
 public:
  NativeBursts(const Routines& routines, const Request& request, std::span<const Bytes> keys)
      : process_(routines.process_burst),
        limit_(routines, request),
        keys_(routines, request, keys.size(), KeyStore::Use::bursts) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      routines.set_key(key_at(keys_.row(), i), keys[i].data());
    }
  }

  bool process(const Burst& burst) override { return process_(keys_.row(), burst); }

  Cost profile(const Burst& burst) override {
    process(burst);
    return limit_.as_cost();
  }

 private:
  decltype(Routines::process_burst) process_;
  InstructionLimit limit_;
  KeyStore keys_;
};

}  // namespace

std::unique_ptr<Context> open_context(const Routines& routines, const Request& request, Bytes key) {
  return std::make_unique<NativeContext>(routines, request, key);
}

std::unique_ptr<BurstContext> open_burst_context(const Routines& routines, const Request& request,
                                                 std::span<const Bytes> keys) {
  return std::make_unique<NativeBursts>(routines, request, keys);
}

std::vector<Setting> context_settings() {
  return {
      Setting::integer("streaming", 8 << 20, 16, 1 << 30,
                       "bytes from which output bypasses the caches, on x86"),
      Setting::choice("limit", {"off", "on"},
                      "also time loops of the AES and multiply instructions alone, as a counter"),
      Setting::choice("avx", {"auto", "off"},
                      "off holds `aesni` and `bitsliced` to their builds for SSE")};
}

}  // namespace aesbench::native
