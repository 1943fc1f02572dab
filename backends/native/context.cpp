#include "native/context.hpp"

#include <algorithm>
#include <chrono>

#include "common/key_schedule.hpp"

namespace aesbench::native {
namespace {

class NativeContext final : public Context {
 public:
  NativeContext(const Routines& routines, const Request& request)
      : routines_(routines),
        cipher_(request.cipher),
        wants_limit_(request.settings.text("limit") == "on") {
    state_.streaming_bytes = request.settings.integer("streaming");
  }
  ~NativeContext() override { common::wipe(&state_, sizeof state_); }

  void rekey(Bytes key) override {
    routines_.set_key(state_, key.data(), static_cast<int>(key.size()));
  }

  void start(const Block& iv) override {
    cipher_.mode == Mode::ctr ? std::reverse_copy(iv.begin(), iv.end(), state_.chain)
                              : std::copy(iv.begin(), iv.end(), state_.chain);
  }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    routines_.process(state_, in, out, bytes);
  }

  bool process_whole(const Message& message) override {
    return routines_.process_whole(state_, message);
  }

  Cost profile(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    process(in, out, bytes);
    if (!wants_limit_ || routines_.issue_rounds == nullptr) return {};
    return {.counters = {{"limit_bytes_per_second", instruction_limit(), Counter::Kind::level}}};
  }

 private:
  double instruction_limit() const {
    constexpr std::size_t block_rounds = 48 << 19;
    const auto began = std::chrono::steady_clock::now();
    routines_.issue_rounds(block_rounds);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
    return double{block_rounds * block_bytes} / cipher_.rounds() / taken.count();
  }

  Routines routines_;
  Cipher cipher_;
  bool wants_limit_;
  State state_{};
};

}  // namespace

std::unique_ptr<Context> open_context(const Routines& routines, const Request& request, Bytes key) {
  auto context = std::make_unique<NativeContext>(routines, request);
  context->rekey(key);
  return context;
}

std::vector<Setting> context_settings() {
  return {Setting::integer("streaming", 8 << 20, 16, 1 << 30,
                           "bytes from which output bypasses the caches, on x86"),
          Setting::choice("limit", {"off", "on"},
                          "also time a loop of AES instructions alone, as a counter")};
}

}  // namespace aesbench::native
