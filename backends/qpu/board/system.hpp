// All that the driver asks of Linux, so that tests can put a fake firmware behind it.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <future>
#include <memory>

namespace aesbench::qpu {

// Calls return 0 or an errno. property() and abandon() must be safe in a signal handler.
class System {
 public:
  virtual ~System() = default;

  // /proc, /sys and /run are looked for under this.
  virtual std::filesystem::path root() const = 0;
  virtual std::chrono::milliseconds lock_patience() const { return std::chrono::seconds(10); }
  // Under the 1 s at which Linux gives up on the mailbox.
  virtual std::chrono::milliseconds launch_patience() const {
    return std::chrono::milliseconds(900);
  }
  // A fake defers the thread's work until it is waited for, so that a missing wait shows.
  virtual std::launch second_thread() const { return std::launch::async; }

  virtual int open_mailbox() = 0;
  virtual int open_memory() = 0;
  virtual int property(std::uint32_t* message) = 0;
  virtual int map(std::uint32_t physical, std::size_t bytes, volatile std::uint32_t*& words) = 0;
  virtual void unmap(volatile std::uint32_t* words, std::size_t bytes) = 0;
  // A mapped register, in order with the accesses to memory round it.
  virtual std::uint32_t load(const volatile std::uint32_t& mapped) = 0;
  virtual void store(volatile std::uint32_t& mapped, std::uint32_t value) = 0;
  // Puts ordinary memory in a mapping's place, so that a copy still under way does no harm.
  virtual void abandon(volatile std::uint32_t* words, std::size_t bytes) = 0;
};

std::shared_ptr<System> linux_system();

}  // namespace aesbench::qpu
