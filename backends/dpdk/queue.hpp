// One queue pair, and a ring of operations that go through it. They are counted from the first, and
// the device may hand them back in any order.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "dpdk/operation.hpp"

namespace aesbench::dpdk {

class Queue {
 public:
  // It holds `wanted` operations, up to a limit. With more, it waits for the device.
  Queue(CryptoDevice& device, std::size_t wanted, Yield yield, double timeout_seconds);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  std::span<Operation> all_operations() { return {operations_, mask_ + 1}; }

  // One or more to fill in. add() then takes the first so many of them.
  std::span<Operation> free_operations() {
    if (added_ - finished_ > mask_) [[unlikely]]
      make_room();
    const std::size_t first = added_ & mask_;
    const std::size_t taken = added_ - finished_;
    return {operations_ + first, mask_ + 1 - std::max(first, taken)};
  }
  void add(std::size_t count) { added_ += count; }
  std::uint64_t added() const { return added_; }
  bool is_empty() const { return finished_ == added_; }

  // Gives the device all that was added. These three throw DeviceError if it refuses or stays
  // silent.
  void enqueue();
  // Returns when the first `count` are delivered.
  void finish(std::uint64_t count);
  void finish_all() { finish(added_); }

  // Takes what the device has ready, without waiting. Says whether the first `count` are delivered.
  bool has_finished(std::uint64_t count);

  // After an error: leaves nothing in flight, unless the device is lost.
  void abandon() noexcept;

  // Throws DeviceError if an operation has failed, or the device is lost.
  void report_failure() const {
    if (!failure_.empty()) [[unlikely]]
      throw DeviceError(failure_);
  }

  // How often the device has taken fewer operations than it was offered.
  std::uint64_t times_full() const { return times_full_; }

 private:
  void make_room();
  void handle_refusal(Operation& refused);
  void dequeue_some(std::size_t most);
  bool dequeue(std::size_t most);
  void deliver(Operation& operation);
  void deliver_out_of_turn(Operation& operation);
  void deliver_failure(Operation& operation);
  [[noreturn]] void give_up();

  CryptoDevice& device_;
  const struct rte_crypto_fp_ops& calls_;
  Yield yield_;
  double timeout_seconds_;
  std::size_t mask_;  // one less than the ring's size
  Zone zone_;
  Operation* operations_;
  std::vector<rte_crypto_op*> twice_round_;  // so that any run of operations is one array
  std::uint64_t added_ = 0;
  std::uint64_t enqueued_ = 0;
  std::uint64_t finished_ = 0;  // all before this are delivered
  std::size_t early_ = 0;       // after that, but delivered too
  std::uint64_t times_full_ = 0;
  std::string failure_;
  bool is_lost_ = false;
  std::uint16_t queue_pair_;  // last, so that it is borrowed only if all else went well
};

}  // namespace aesbench::dpdk
