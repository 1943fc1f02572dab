// A configured crypto device, which lends its queue pairs to contexts.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "common/fork_watch.hpp"
#include "dpdk/choice.hpp"
#include "dpdk/library.hpp"

namespace aesbench::dpdk {

inline constexpr std::uint32_t queue_descriptors = 2048;

class CryptoDevice {
 public:
  // Attaches and configures it at the first call, and keeps it for good. Throws Unavailable.
  static CryptoDevice& of(const Choice& choice);

  std::uint8_t id() const { return id_; }
  const std::string& name() const { return choice_.name; }
  const rte_cryptodev_info& info() const { return info_; }
  bool has(std::uint64_t feature) const { return (info_.feature_flags & feature) != 0; }
  bool is_scheduler() const { return choice_.workers > 0; }
  int socket() const { return rte().cryptodev_socket_id(id_); }

  // Our mbufs come from no pool, but some drivers, such as mlx5, look at the one that an mbuf
  // names.
  rte_mempool* nominal_pool() const { return nominal_pool_; }

  // Throws Unsupported if all are in use.
  std::uint16_t borrow_queue_pair();
  void give_back(std::uint16_t queue_pair);

  // For making and freeing sessions, which some drivers do through one queue of their own.
  std::mutex& control_mutex() { return mutex_; }

  // It kept some operations, and may yet write to their memory. It then takes no further context.
  void mark_lost() { is_lost_ = true; }
  // Freeing is also unsafe after fork(), since the parent shares DPDK's memory.
  bool may_free_memory() const { return !is_lost_ && !fork_watch_.in_a_child(); }
  void refuse_a_child() const { fork_watch_.refuse_a_child("dpdk"); }

 private:
  explicit CryptoDevice(Choice choice);
  void configure();
  void start();
  void start_workers();

  Choice choice_;
  std::uint8_t id_;
  rte_cryptodev_info info_{};
  std::uint16_t queue_pairs_ = 0;
  rte_mempool* nominal_pool_ = nullptr;
  common::ForkWatch fork_watch_;
  std::mutex mutex_;
  std::vector<std::uint16_t> free_queue_pairs_;
  std::atomic<bool> is_lost_ = false;
};

}  // namespace aesbench::dpdk
