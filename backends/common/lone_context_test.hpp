// For tests: a backend's program for lone messages, called in the manner of a Context.
#pragma once

#include <memory>

#include "aesbench/burst.hpp"
#include "aesbench/chain.hpp"

namespace aesbench::common {

class LoneContext {
 public:
  LoneContext(std::unique_ptr<BurstContext> bursts, const Request& request)
      : bursts_(std::move(bursts)),
        chain_(request.cipher.mode, request.direction),
        iv_bytes_(request.cipher.iv_bytes()) {}

  void start(const Block& iv) { chain_.start(iv); }
  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes, Cost* cost = nullptr) {
    chain_.for_each_chunk(in, out, bytes, bytes, [&](const Chunk& all) {
      run_alone(*bursts_, {Bytes(all.iv).first(iv_bytes_), {}, in, out, bytes, {}}, cost);
    });
  }
  Cost profile(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) {
    Cost cost;
    process(in, out, bytes, &cost);
    return cost;
  }
  bool process_whole(const Message& message, Cost* cost = nullptr) {
    return run_alone(*bursts_, message, cost);
  }
  BurstContext& bursts() { return *bursts_; }

 private:
  std::unique_ptr<BurstContext> bursts_;
  Chain chain_;
  std::size_t iv_bytes_;
};

// The backend that holds the user's code, if the settings name any; or else this one.
inline std::shared_ptr<const Backend> with_users_code(const Backend& backend,
                                                      const Settings& settings) {
  const std::optional<UsersCode>& code = backend.info().users_code;
  if (code && !settings.text(code->settings[0]).empty()) return backend.load(settings);
  return {&backend, [](const Backend*) {}};
}

// `loads` is false for a backend that holds the user's code already.
inline std::unique_ptr<LoneContext> open_lone(const Backend& backend, Request request, Bytes key,
                                              bool loads = true) {
  request.demand = lone_messages;
  const auto loaded = loads ? with_users_code(backend, request.settings) : nullptr;
  return std::make_unique<LoneContext>((loads ? *loaded : backend).open_bursts(request, {&key, 1}),
                                       request);
}

inline Cost cost_of(BurstContext& context, Burst burst) {
  Cost cost;
  burst.cost = &cost;
  context.run(burst);
  return cost;
}

}  // namespace aesbench::common
