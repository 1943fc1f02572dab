// What this process holds of the firmware's. GPU memory outlives a process, so it is wiped and
// given back on destruction, on exit() and on a fatal signal. One may exist at a time.
#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>

#include "qpu/board/mailbox.hpp"
#include "qpu/gpu.hpp"

namespace aesbench::qpu {

struct Allocation {
  std::uint32_t handle = 0;
  BusAddress bus = 0;
  std::size_t bytes = 0;
  volatile std::uint32_t* words = nullptr;
};

class Holdings {
 public:
  // While one exists, this thread takes no signal, and a handler on another thread waits.
  // Throws DeviceError once everything has been given back.
  class Busy {
   public:
    explicit Busy(Holdings& holdings);
    Busy(const Busy&) = delete;
    ~Busy();

   private:
    Holdings& holdings_;
    sigset_t earlier_mask_{};
  };

  explicit Holdings(System& system);
  Holdings(const Holdings&) = delete;
  ~Holdings();

  // Safe in a signal handler. Mappings stay valid, but lead nowhere.
  void surrender();
  // In a forked child, whose table and mappings are of its parent's memory: lets go of all, and
  // leaves it as it is.
  void disown();
  // Throws DeviceError after either.
  void check_held() const;
  // Call it while Busy.
  void give_back(Allocation& allocation, bool keep_mapping = false);

  // A fixed table, since a handler cannot follow a container that is being changed.
  std::array<Allocation, 1024> allocations{};
  bool qpus_enabled = false;
  // The QPUs may still be storing, so memory is wiped but never freed.
  std::atomic<bool> hung = false;

 private:
  System& system_;
  std::atomic<int> busy_ = 0;
  std::atomic<bool> surrendered_ = false, settled_ = false;
};

}  // namespace aesbench::qpu
