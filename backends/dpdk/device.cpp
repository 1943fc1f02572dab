#include "dpdk/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <thread>

#include "dpdk/environment.hpp"

namespace aesbench::dpdk {
namespace {

// All schedulers run on the same worker cores.
std::atomic<bool> workers_are_busy = false;

}  // namespace

CryptoDevice& CryptoDevice::of(const Choice& choice) {
  struct Attempt {
    CryptoDevice* device = nullptr;
    std::string failure;
  };
  static const common::ForkWatch fork_watch;
  static std::mutex mutex;
  static auto& attempts = *new std::map<Choice, Attempt>;
  fork_watch.refuse_a_child("dpdk");
  const std::lock_guard lock(mutex);
  const auto [place, is_new] = attempts.try_emplace(choice);
  Attempt& attempt = place->second;
  try {
    if (is_new) attempt.device = new CryptoDevice(choice);
  } catch (const std::exception& error) {
    attempt.failure = error.what();
  }
  if (attempt.device == nullptr) throw Unavailable(attempt.failure);
  return *attempt.device;
}

CryptoDevice::CryptoDevice(Choice choice) : choice_(std::move(choice)), id_(attach(choice_)) {
  rte().cryptodev_info_get(id_, &info_);
  nominal_pool_ = rte().pktmbuf_pool_create(unique_name("aesbench").c_str(), 1, 0, 0,
                                            RTE_MBUF_DEFAULT_BUF_SIZE, socket());
  if (nominal_pool_ == nullptr) report_full_memory("a pool of mbufs");
  configure();
  if (!is_scheduler()) start();
}

// A running device cannot get further queue pairs, so it has one for each CPU from the start.
void CryptoDevice::configure() {
  const unsigned wanted = std::max(8U, std::thread::hardware_concurrency());
  // A scheduler's queue pairs all lead into the same rings, which only one thread may fill.
  queue_pairs_ = is_scheduler() ? 1 : std::min(wanted, info_.max_nb_queue_pairs);
  rte_cryptodev_config config{};
  config.socket_id = socket();
  config.nb_queue_pairs = queue_pairs_;
  config.ff_disable = RTE_CRYPTODEV_FF_ASYMMETRIC_CRYPTO | RTE_CRYPTODEV_FF_SECURITY;
  if (rte().cryptodev_configure(id_, &config) != 0) {
    throw Unavailable(with_dpdks_words("DPDK could not configure " + name()));
  }
  rte_cryptodev_qp_conf queue{};
  queue.nb_descriptors = queue_descriptors;
  for (std::uint16_t index = 0; index < queue_pairs_; ++index) {
    if (rte().cryptodev_queue_pair_setup(id_, index, &queue, socket()) != 0) {
      throw Unavailable(with_dpdks_words("DPDK could not set up the queues of " + name()));
    }
    free_queue_pairs_.insert(free_queue_pairs_.begin(), index);
  }
}

void CryptoDevice::start() {
  if (rte().cryptodev_start(id_) != 0) {
    throw Unavailable(with_dpdks_words("DPDK could not start " + name()));
  }
}

// They poll for as long as the scheduler runs, so it runs only while a context has it.
void CryptoDevice::start_workers() {
  if (workers_are_busy.exchange(true)) {
    throw Unsupported(
        "dpdk.workers gives only one queue pair, so only one thread or context can use it at a "
        "time");
  }
  try {
    start();
  } catch (...) {
    workers_are_busy = false;
    throw;
  }
}

std::uint16_t CryptoDevice::borrow_queue_pair() {
  const std::lock_guard lock(mutex_);
  if (is_lost_)
    throw DeviceError(
        name() +
        " lost operations earlier in this run, so it cannot be used until aesbench starts again");
  if (is_scheduler()) start_workers();
  if (free_queue_pairs_.empty()) {
    throw Unsupported(fmt::format(
        "each thread or context takes a queue pair, and {} has only {}; use fewer threads", name(),
        queue_pairs_));
  }
  const std::uint16_t queue_pair = free_queue_pairs_.back();
  free_queue_pairs_.pop_back();
  return queue_pair;
}

void CryptoDevice::give_back(std::uint16_t queue_pair) {
  if (fork_watch_.in_a_child()) return;
  const std::lock_guard lock(mutex_);
  free_queue_pairs_.push_back(queue_pair);
  if (!is_scheduler()) return;
  rte().cryptodev_stop(id_);
  workers_are_busy = false;
}

}  // namespace aesbench::dpdk
