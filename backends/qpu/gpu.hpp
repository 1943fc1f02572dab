// The seam between the host code and a VideoCore IV: a board, or the model of one.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "aesbench/burst.hpp"
#include "common/rounding.hpp"

namespace aesbench::qpu {

using BusAddress = std::uint32_t;

inline constexpr unsigned max_qpus = 12;
inline constexpr std::uint32_t page_bytes = 4096;

// One program for one QPU.
struct Job {
  BusAddress uniforms;
  BusAddress code;
};

using Launch = std::vector<Job>;

// A launch blocks the thread that makes it. So the host can go on only if a second thread does.
enum class Thread : std::uint8_t { callers, second };

// Names the launches of one Gpu::start(). They count from 1, so 0 stands for nothing to wait for.
using Ticket = std::uint64_t;

// Who starts the QPUs: the firmware, or the driver itself.
enum class Launching : std::uint8_t { mailbox, registers };

struct HostWork {
  std::size_t calls = 0;
  std::size_t messages = 0;        // of a burst: sorted, listed and settled
  std::size_t computed_bytes = 0;  // of units, uniforms, blended keys and sums
};

class Gpu {
 public:
  Gpu() = default;
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  // Lets the launches end, then wipes and frees what is still allocated.
  virtual ~Gpu() = default;

  // Page-aligned memory that both sides see.
  virtual BusAddress allocate(std::size_t bytes) = 0;
  // Wipes it first.
  virtual void release(BusAddress allocation) = 0;

  // Bus addresses are word-aligned; host memory need not be. A write may pad its last word.
  virtual void write(BusAddress to, Bytes from) = 0;
  virtual void read(BusAddress from, std::span<std::uint8_t> to) = 0;

  // Queues the launches behind all earlier ones. Each starts with cold caches.
  virtual Ticket start(std::vector<Launch> launches, Thread thread) = 0;
  // False if wait() would have to wait for the second thread.
  virtual bool has_ended(Ticket ticket) = 0;
  // Returns when those launches and all earlier ones have ended.
  virtual void wait(Ticket ticket) = 0;
  // After an error: returns when nothing runs any more.
  virtual void abandon() noexcept {}

  // With nothing in flight, forgets what has been spent. take_cost() may follow only if `wanted`.
  virtual void open_account(bool wanted) = 0;
  // What has been spent since then, or since the last take_cost().
  virtual Cost take_cost() = 0;
  virtual ModelClock* model_clock() { return nullptr; }

  // Runs `work`. Empty on a board, where the harness measures it.
  virtual std::optional<double> modelled_seconds(const std::function<void()>& work) {
    work();
    return {};
  }

  // The host has just done this, beside its copies. Only a model needs telling.
  virtual void note_host_work(const HostWork& /*work*/) {}
};

template <typename Words>
Bytes bytes_of(const Words& words) {
  return {reinterpret_cast<const std::uint8_t*>(words.data()), words.size() * sizeof words[0]};
}

using common::divide_up;
using common::round_up;

}  // namespace aesbench::qpu
