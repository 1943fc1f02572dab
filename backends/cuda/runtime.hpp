// The seam between the chunking code and what runs the kernels: a card, or the host in its place.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "aesbench/backend.hpp"
#include "cuda/kernels/job.hpp"

namespace aesbench::cuda {

struct Properties {
  Device device;
  unsigned multiprocessors = 0;
  std::size_t shared_bytes = 0;  // the most that one thread block may ask for
  std::size_t l2_bytes = 0;
  std::string pci_address = {};  // NVML numbers the cards in its own way
  bool has_clmad = false;        // in the code that this card runs
};

using Argument = std::variant<Job, BurstJob>;

struct Launch {
  Variant variant;
  unsigned grid = 1;
  unsigned threads = 1;
  std::size_t shared_bytes = 0;
};

// Work is queued in order, and is only sure to be done after wait(). Every call is checked, and
// throws DeviceError, or Unavailable once an earlier error has ended the use of the card.
class Stream {
 public:
  virtual ~Stream() = default;

  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;
  virtual void clear(void* device_memory, std::size_t bytes) = 0;
  virtual void launch(const Launch& launch, const Argument& job) = 0;
  virtual void wait() = 0;
  // False if wait() would have to wait. It never blocks.
  virtual bool is_idle() = 0;

  // Launches between two events, waits, and gives the seconds between them.
  virtual double timed_launch(const Launch& launch, const Argument& job) = 0;
};

enum class Waiting { spin, block };

struct Telemetry {
  double clock_hz = 0;
  double nominal_clock_hz = 0;
};

class Runtime {
 public:
  virtual ~Runtime() = default;

  virtual const Properties& properties() const = 0;
  virtual std::size_t free_bytes() const = 0;
  virtual Buffer device_memory(std::size_t bytes) const = 0;
  virtual Buffer pinned_memory(std::size_t bytes) const = 0;
  virtual std::unique_ptr<Stream> stream(Waiting waiting) const = 0;
  // Only a card has any.
  virtual std::optional<Telemetry> telemetry() const = 0;

  // Throws Unavailable in a forked child, which may not even touch the pinned memory.
  virtual void refuse_a_forked_child() const {}

  // Device memory of L2's size. There is one for all who hold it.
  std::shared_ptr<std::uint8_t[]> cache_filler() const {
    const std::lock_guard lock(filler_mutex_);
    std::shared_ptr<std::uint8_t[]> filler = filler_.lock();
    if (!filler) filler_ = filler = device_memory(properties().l2_bytes);
    return filler;
  }

  // Zero until a context has measured it, which takes long.
  mutable std::atomic<double> two_way_copy_rate = 0;

 private:
  mutable std::mutex filler_mutex_;
  mutable std::weak_ptr<std::uint8_t[]> filler_;
};

// Throws Unavailable without nvcc at build time, a driver, or that card.
std::shared_ptr<const Runtime> open_card(int index);
std::vector<std::string> list_cards();

struct HostShape {
  unsigned multiprocessors = 4;
  std::size_t shared_bytes = 227 << 10;
  std::size_t free_bytes = 96 << 20;
  bool has_clmad = true;
};

std::shared_ptr<const Runtime> open_host(const HostShape& shape = {});

// Runs a whole grid on the CPU. `shared_reads`, if given, gets each thread's look-up addresses.
void run_on_host(const Launch& launch, const Argument& job,
                 std::vector<std::vector<unsigned>>* shared_reads = nullptr);

}  // namespace aesbench::cuda
