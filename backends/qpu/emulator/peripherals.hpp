// What QPUs reach through their I/O addresses: uniforms, TMUs, VPM, mutex, semaphores, the host.
#pragma once

#include <array>
#include <span>

#include "qpu/emulator/qpu_state.hpp"

namespace aesbench::qpu {

class Peripherals {
 public:
  Peripherals(Memory& memory, ChipTiming& timing, Counters& counters)
      : memory_(memory), timing_(timing), counters_(counters), vpm_(memory) {}

  void start_launch(std::span<Qpu> qpus);
  // These throw if the program leaves something behind for the next launch.
  void check_ended(const Qpu& qpu) const;
  void check_all_ended() const;

  // Does the instruction's mutex or semaphore operation, or blocks the QPU and returns false.
  bool synchronise(Qpu& qpu, const Instruction& in);

  void read(Qpu& qpu, std::uint8_t address, bool in_b);
  void write(Qpu& qpu, std::uint8_t address, bool in_b, const Vector& value);
  void collect(Qpu& qpu, unsigned tmu);

 private:
  void gather(Qpu& qpu, unsigned tmu, const Vector& addresses);
  void start_transfer(Qpu& qpu, bool store, BusAddress address);
  void release_mutex(const Qpu& qpu);
  void interrupt();
  void wake(Qpu& sleeper, Clock now);
  Memory::Region& cached_region(BusAddress address, const char* access);

  Memory& memory_;
  ChipTiming& timing_;
  Counters& counters_;
  Vpm vpm_;
  std::span<Qpu> qpus_;
  std::uint32_t launch_ = 0;
  const Qpu* mutex_owner_ = nullptr;
  std::array<unsigned, 16> semaphores_{};
  bool interrupted_ = false;
};

}  // namespace aesbench::qpu
