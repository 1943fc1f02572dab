// The seam between the host code and a VideoCore IV: a board, or the model of one.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>

#include "aesbench/backend.hpp"

namespace aesbench::qpu {

using BusAddress = std::uint32_t;

inline constexpr unsigned max_qpus = 12;
inline constexpr std::uint32_t page_bytes = 4096;

// One program for one QPU.
struct Job {
  BusAddress uniforms;
  BusAddress code;
};

// Who starts the QPUs: the firmware, or the driver itself.
enum class Launching : std::uint8_t { mailbox, registers };

struct HostWork {
  std::size_t messages = 0;        // of a burst: sorted, listed and settled
  std::size_t computed_bytes = 0;  // of units, uniforms, blended keys and sums
};

class Gpu {
 public:
  Gpu() = default;
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  // Wipes and frees what is still allocated.
  virtual ~Gpu() = default;

  // Page-aligned memory that both sides see.
  virtual BusAddress allocate(std::size_t bytes) = 0;
  // Wipes it first.
  virtual void release(BusAddress allocation) = 0;

  // Bus addresses are word-aligned; host memory need not be. A write may pad its last word.
  virtual void write(BusAddress to, Bytes from) = 0;
  virtual void read(BusAddress from, std::span<std::uint8_t> to) = 0;

  // Runs the jobs with cold caches, and `meanwhile`, if any, on the host. Returns when both end.
  virtual void launch(std::span<const Job> jobs, const std::function<void()>& meanwhile) = 0;

  // What the calls made by `message` cost.
  virtual Cost measure(const std::function<void()>& message) = 0;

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

constexpr std::size_t divide_up(std::size_t size, std::size_t unit) {
  return size / unit + (size % unit != 0 ? 1 : 0);
}
constexpr std::size_t round_up(std::size_t size, std::size_t unit) {
  return divide_up(size, unit) * unit;
}

}  // namespace aesbench::qpu
