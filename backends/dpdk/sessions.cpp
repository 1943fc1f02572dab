#include "dpdk/sessions.hpp"

#include <fmt/format.h>

namespace aesbench::dpdk {
namespace {

std::size_t most_sessions(const CryptoDevice& device, std::size_t keys) {
  constexpr std::size_t for_other_lengths = 16;
  const std::size_t limit = device.info().sym.max_nb_sessions;
  if (limit == 0) return keys + for_other_lengths;
  if (keys > limit)
    throw Unsupported(fmt::format("{} holds at most {} keys", device.name(), limit));
  return std::min(limit, keys + for_other_lengths);
}

}  // namespace

Sessions::Sessions(CryptoDevice& device, const Request& request, std::span<const Bytes> keys)
    : device_(device),
      cipher_(request.cipher),
      direction_(request.direction),
      keys_(keys),
      most_(most_sessions(device, keys.size())),
      at_hand_(keys.size()) {
  // A scheduler's session holds one of its workers', from the same pool.
  pool_ = rte().cryptodev_sym_session_pool_create(
      unique_name("aesbench").c_str(), device.is_scheduler() ? 2 * most_ : most_,
      rte().cryptodev_sym_get_private_session_size(device.id()), 0, 0, device.socket());
  if (pool_ == nullptr) report_full_memory(fmt::format("{} keys", keys.size()));
}

Sessions::~Sessions() {
  if (!device_.may_free_memory()) return;
  free_all_but(no_lengths);
  rte().mempool_free(pool_);
}

void Sessions::use(const Lengths& lengths) {
  for (const std::uint32_t key : keys_at_hand_) at_hand_[key] = nullptr;
  keys_at_hand_.clear();
  lengths_ = lengths;
}

void* Sessions::of_key(std::uint32_t key, Queue& queue) {
  if (at_hand_[key] == nullptr) {
    const auto found = all_.find({lengths_, key});
    at_hand_[key] = found != all_.end() ? found->second : create(key, queue);
    keys_at_hand_.push_back(key);
  }
  return at_hand_[key];
}

void* Sessions::create(std::uint32_t key, Queue& queue) {
  if (all_.size() == most_) {
    queue.finish_all();
    free_all_but(lengths_);
  }
  const Bytes bytes = keys_[key];
  const std::lock_guard lock(device_.control_mutex());
  void* session = create_session(device_, cipher_, direction_, bytes, lengths_, pool_);
  if (session == nullptr) {
    throw DeviceError(with_dpdks_words(fmt::format("{} offers {}, but made no session for it",
                                                   device_.name(), to_string(cipher_))));
  }
  return all_[{lengths_, key}] = session;
}

// DPDK wipes them.
void Sessions::free_all_but(const Lengths& kept) {
  const std::lock_guard lock(device_.control_mutex());
  std::erase_if(all_, [&](const auto& entry) {
    if (entry.first.first == kept) return false;
    rte().cryptodev_sym_session_free(device_.id(), entry.second);
    return true;
  });
}

}  // namespace aesbench::dpdk
