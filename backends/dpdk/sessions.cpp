#include "dpdk/sessions.hpp"

#include <fmt/format.h>

#include <utility>

#include "common/wipe.hpp"

namespace aesbench::dpdk {
namespace {

std::size_t most_sessions(const CryptoDevice& device, std::size_t keys) {
  constexpr std::size_t for_other_lengths = 16;
  const std::size_t limit = device.info().sym.max_nb_sessions;
  if (limit == 0) return keys + for_other_lengths;
  if (keys > limit) throw Unsupported(fmt::format("{} holds {} keys", device.name(), limit));
  return std::min(limit, keys + for_other_lengths);
}

}  // namespace

Sessions::Sessions(CryptoDevice& device, const Request& request, std::span<const Bytes> keys)
    : device_(device),
      cipher_(request.cipher),
      direction_(request.direction),
      room_(most_sessions(device, keys.size())),
      current_(keys.size()) {
  keys_.reserve(keys.size() * cipher_.key_bytes());
  // A scheduler's session holds one of its workers', from the same pool.
  pool_ = rte().cryptodev_sym_session_pool_create(
      unique_name("aesbench").c_str(), device.is_scheduler() ? 2 * room_ : room_,
      rte().cryptodev_sym_get_private_session_size(device.id()), 0, 0, device.socket());
  if (pool_ == nullptr) report_full_memory(fmt::format("{} keys", keys.size()));
  for (const Bytes key : keys) keys_.insert(keys_.end(), key.begin(), key.end());
}

Sessions::~Sessions() {
  common::wipe(keys_.data(), keys_.size());
  if (!device_.may_free_memory()) return;
  free_others();
  for (const std::uint32_t key : keys_in_use_) free_session(current_[key]);
  rte().mempool_free(pool_);
}

void Sessions::use(const Lengths& lengths) {
  for (const std::uint32_t key : keys_in_use_) {
    others_.emplace(lengths_, std::pair(key, std::exchange(current_[key], nullptr)));
  }
  keys_in_use_.clear();
  lengths_ = lengths;
  const auto [first, end] = others_.equal_range(lengths);
  for (auto each = first; each != end; ++each) {
    const auto [key, session] = each->second;
    current_[key] = session;
    keys_in_use_.push_back(key);
  }
  others_.erase(first, end);
}

void* Sessions::create(std::uint32_t key, Queue& queue) {
  if (room_ == 0) {
    queue.finish_all();
    free_others();
  }
  const Bytes bytes = Bytes(keys_).subspan(key * cipher_.key_bytes(), cipher_.key_bytes());
  const std::lock_guard lock(device_.control_mutex());
  void* session = create_session(device_, cipher_, direction_, bytes, lengths_, pool_);
  if (session == nullptr) {
    throw DeviceError(with_dpdks_words(fmt::format("{} offers {}, but made no session for it",
                                                   device_.name(), to_string(cipher_))));
  }
  --room_;
  keys_in_use_.push_back(key);
  return current_[key] = session;
}

// DPDK wipes it.
void Sessions::free_session(void* session) {
  const std::lock_guard lock(device_.control_mutex());
  rte().cryptodev_sym_session_free(device_.id(), session);
  ++room_;
}

void Sessions::free_others() {
  for (const auto& [lengths, keyed] : others_) free_session(keyed.second);
  others_.clear();
}

}  // namespace aesbench::dpdk
