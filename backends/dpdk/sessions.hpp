// A context's keys, and the device's sessions for them. A session also fixes the lengths of the IV,
// additional data and tag, so each is made when a message first needs it.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "dpdk/algorithm.hpp"
#include "dpdk/queue.hpp"

namespace aesbench::dpdk {

class Sessions {
 public:
  Sessions(CryptoDevice& device, const Request& request, std::span<const Bytes> keys);
  Sessions(const Sessions&) = delete;
  Sessions& operator=(const Sessions&) = delete;
  ~Sessions();

  // Those in use, which the device is thus known to take.
  const Lengths& lengths() const { return lengths_; }
  void use(const Lengths& lengths);

  // For each key, under the lengths in use. Null where it is not yet made.
  std::span<void* const> all() const { return current_; }

  // Makes it if need be. It may have to empty the queue, so as to free other sessions.
  void* of_key(std::uint32_t key, Queue& queue) {
    void* session = current_[key];
    return session != nullptr ? session : create(key, queue);
  }

 private:
  void* create(std::uint32_t key, Queue& queue);
  void free_session(void* session);
  void free_others();

  CryptoDevice& device_;
  Cipher cipher_;
  Direction direction_;
  std::vector<std::uint8_t> keys_;
  std::size_t room_;  // for further sessions
  rte_mempool* pool_ = nullptr;
  Lengths lengths_ = {SIZE_MAX, SIZE_MAX, SIZE_MAX};
  std::vector<void*> current_;              // for each key; null until it is needed
  std::vector<std::uint32_t> keys_in_use_;  // those that are not null
  std::multimap<Lengths, std::pair<std::uint32_t, void*>> others_;  // with their keys
};

}  // namespace aesbench::dpdk
