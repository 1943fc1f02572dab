#include "dpdk/queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <memory>
#include <optional>
#include <thread>
#include <utility>

namespace aesbench::dpdk {
namespace {

// Fewer than a queue holds. crypto_openssl does an operation before it finds its queue full, so a
// second try would encrypt the text twice.
constexpr std::size_t most_in_flight = queue_descriptors / 2;

constexpr std::size_t most_dequeued = 256;

void set_up(Operation& operation, rte_iova_t address, rte_mempool* pool) {
  operation.op.type = RTE_CRYPTO_OP_TYPE_SYMMETRIC;
  operation.op.sess_type = RTE_CRYPTO_OP_WITH_SESSION;
  operation.op.phys_addr = address;
  operation.sym.m_src = &operation.source;
  for (rte_mbuf* buffer : {&operation.source, &operation.destination}) {
    buffer->pool = pool;
    buffer->nb_segs = 1;
    buffer->port = RTE_MBUF_PORT_INVALID;
    rte_mbuf_refcnt_set(buffer, 1);
  }
}

const char* status_in_words(std::uint8_t status) {
  switch (status) {
    case RTE_CRYPTO_OP_STATUS_NOT_PROCESSED:
      return "not processed";
    case RTE_CRYPTO_OP_STATUS_AUTH_FAILED:
      return "authentication failed";
    case RTE_CRYPTO_OP_STATUS_INVALID_SESSION:
      return "invalid session";
    case RTE_CRYPTO_OP_STATUS_INVALID_ARGS:
      return "invalid arguments";
    default:
      return "error";
  }
}

// Adds up how long polling has brought nothing.
class Patience {
 public:
  double seconds_after_idle_poll() {
    constexpr unsigned polls_between_looks = 4096;
    if (++polls_ % polls_between_looks != 0) return seconds_;
    // The worker may be waiting for this very core.
    std::this_thread::yield();
    const auto now = std::chrono::steady_clock::now();
    // A longer gap means that this program was stopped, which is not the device's fault.
    constexpr double longest_gap = 0.05;
    const std::chrono::duration<double> gap = now - last_look_.value_or(now);
    seconds_ += std::min(gap.count(), longest_gap);
    last_look_ = now;
    return seconds_;
  }

 private:
  unsigned polls_ = 0;
  double seconds_ = 0;
  std::optional<std::chrono::steady_clock::time_point> last_look_;
};

}  // namespace

Queue::Queue(CryptoDevice& device, std::size_t wanted, Yield yield, double timeout_seconds)
    : device_(device),
      calls_((*rte().crypto_fp_ops)[device.id()]),
      yield_(yield),
      timeout_seconds_(timeout_seconds),
      mask_(std::bit_ceil(std::min(wanted, most_in_flight)) - 1),
      zone_(device, (mask_ + 1) * sizeof(Operation)),
      operations_(reinterpret_cast<Operation*>(zone_.start().host)),
      twice_round_(2 * (mask_ + 1)),
      queue_pair_(device.borrow_queue_pair()) {
  std::uninitialized_value_construct_n(operations_, mask_ + 1);
  for (std::size_t i = 0; i <= mask_; ++i) {
    set_up(operations_[i], zone_.start().device + i * sizeof(Operation), device.nominal_pool());
    twice_round_[i] = twice_round_[i + mask_ + 1] = &operations_[i].op;
  }
}

Queue::~Queue() { device_.give_back(queue_pair_); }

void Queue::enqueue() {
  while (enqueued_ < added_) {
    // This is all that rte_cryptodev_enqueue_burst() does, and that would need linking with DPDK.
    enqueued_ += calls_.enqueue_burst(calls_.qp.data[queue_pair_], &twice_round_[enqueued_ & mask_],
                                      added_ - enqueued_);
    if (enqueued_ < added_) handle_refusal(operations_[enqueued_ & mask_]);
  }
}

// A driver stops at an operation that it cannot do, just as it does when its queue is full. Only
// some then set its status.
void Queue::handle_refusal(Operation& refused) {
  const bool may_be_full = enqueued_ > finished_ + early_;
  if (may_be_full && refused.op.status == RTE_CRYPTO_OP_STATUS_NOT_PROCESSED) {
    ++times_full_;
    return dequeue_some(most_dequeued);
  }
  ++enqueued_;
  deliver_out_of_turn(refused);
  report_failure();
}

void Queue::finish(std::uint64_t count) {
  if (enqueued_ < count) enqueue();
  // A software driver may work as it dequeues, so asking for more would delay this burst.
  while (finished_ < count) dequeue_some(count - finished_);
}

bool Queue::has_finished(std::uint64_t count) {
  if (finished_ < count) dequeue(count - finished_);
  return finished_ >= count;
}

inline void Queue::dequeue_some(std::size_t most) {
  for (Patience patience; !dequeue(most);) {
    if (patience.seconds_after_idle_poll() >= timeout_seconds_) give_up();
  }
}

// Half of the ring may stay in flight.
void Queue::make_room() {
  enqueue();
  finish(added_ - (mask_ + 1) / 2);
}

// Returns whether any came back.
bool Queue::dequeue(std::size_t most) {
  rte_crypto_op* done[most_dequeued];
  const std::size_t count =
      calls_.dequeue_burst(calls_.qp.data[queue_pair_], done, std::min(most, most_dequeued));
  rte_crypto_op* const* in_turn = &twice_round_[finished_ & mask_];
  std::size_t i = 0;
  if (early_ == 0) [[likely]] {
    for (; i < count && done[i] == in_turn[i]; ++i) deliver(*reinterpret_cast<Operation*>(done[i]));
    finished_ += i;
  }
  for (; i < count; ++i) deliver_out_of_turn(*reinterpret_cast<Operation*>(done[i]));
  return count > 0;
}

[[gnu::always_inline]] inline void Queue::deliver(Operation& operation) {
  if (operation.op.status != RTE_CRYPTO_OP_STATUS_SUCCESS) [[unlikely]]
    return deliver_failure(operation);
  const Delivery delivery = operation.delivery;
  if (yield_ == Yield::tag) copy_few(delivery.yield, operation.tag, delivery.tag_bytes);
  if (yield_ == Yield::verdict) *delivery.yield = 1;
  if (delivery.staged_for != nullptr) [[unlikely]]
    std::ranges::copy(operation.output(), delivery.staged_for);
}

[[gnu::noinline]] void Queue::deliver_out_of_turn(Operation& operation) {
  deliver(operation);
  operation.delivery.came_early = true;
  ++early_;
  while (std::exchange(operations_[finished_ & mask_].delivery.came_early, false)) {
    ++finished_;
    --early_;
  }
}

// A wrong tag spoils one message. Anything else fails the call.
[[gnu::noinline]] void Queue::deliver_failure(Operation& operation) {
  const Delivery& delivery = operation.delivery;
  const std::span<std::uint8_t> output = operation.output();
  if (yield_ == Yield::verdict) {
    *delivery.yield = 0;
    std::fill_n(delivery.staged_for != nullptr ? delivery.staged_for : output.data(), output.size(),
                0);
    if (operation.op.status == RTE_CRYPTO_OP_STATUS_AUTH_FAILED) return;
  }
  if (!failure_.empty()) return;
  failure_ = with_dpdks_words(fmt::format("{} failed an operation of {} B, with the status '{}'",
                                          device_.name(), output.size(),
                                          status_in_words(operation.op.status)));
}

void Queue::give_up() {
  is_lost_ = true;
  device_.mark_lost();
  failure_ = with_dpdks_words(
      fmt::format("{} finished no operation in {} s; dpdk.timeout sets how long to wait",
                  device_.name(), timeout_seconds_));
  throw DeviceError(failure_);
}

void Queue::abandon() noexcept {
  if (is_lost_) return;
  added_ = enqueued_;
  try {
    finish_all();
    failure_.clear();
  } catch (const DeviceError&) {
    // The next call reports it.
  }
}

}  // namespace aesbench::dpdk
