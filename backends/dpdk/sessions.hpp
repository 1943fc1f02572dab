// A context's keys, and the device's sessions for them. A session also fixes the lengths of the IV,
// additional data and tag, so each is made when a message first needs it.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "common/key_copies.hpp"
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

  // For each key, under the lengths in use. Null until of_key() has given it.
  std::span<void* const> at_hand() const { return at_hand_; }

  // Makes it if need be. It may have to empty the queue, so as to free other sessions.
  void* of_key(std::uint32_t key, Queue& queue);

 private:
  static constexpr Lengths no_lengths = {SIZE_MAX, SIZE_MAX, SIZE_MAX};

  void* create(std::uint32_t key, Queue& queue);
  void free_all_but(const Lengths& kept);

  CryptoDevice& device_;
  Cipher cipher_;
  Direction direction_;
  common::KeyCopies keys_;
  std::size_t most_;
  rte_mempool* pool_ = nullptr;
  std::map<std::pair<Lengths, std::uint32_t>, void*> all_;
  Lengths lengths_ = no_lengths;
  std::vector<void*> at_hand_;
  std::vector<std::uint32_t> keys_at_hand_;  // so that a change of lengths need not visit every key
};

}  // namespace aesbench::dpdk
