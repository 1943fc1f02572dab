// Twelve QPUs that run machine code out of a Memory, and count clocks.
//
// Each QPU has its own clock and runs ahead alone until it touches something shared. It does that
// only when no other QPU is behind it, so shared units see their requests in order of time.
#pragma once

#include <span>
#include <vector>

#include "qpu/emulator/peripherals.hpp"

namespace aesbench::qpu {

class Machine {
 public:
  Machine(Memory& memory, const Parameters& parameters);
  Machine(const Machine&) = delete;
  ~Machine();

  // Returns the clocks until the last job ended. Throws DeviceError, with the program counter and
  // the reason, on a hazard, on what is not implemented and on a runaway program.
  Clock run(std::span<const Job> jobs);

  // They accumulate over launches.
  Counters& counters() { return counters_; }

 private:
  void load(std::span<const Job> jobs);
  void reset(Qpu& qpu, unsigned number, const Job& job) const;
  Clock account();
  [[noreturn]] void stop(const Qpu* qpu, const char* reason) const;

  // `horizon` is the time of the next QPU in line.
  void advance(Qpu& qpu, Clock horizon);
  void advance_with_avx2(Qpu& qpu, Clock horizon);
  void advance_inline(Qpu& qpu, Clock horizon);
  bool fetch(Qpu& qpu, Clock horizon);
  void execute(Qpu& qpu, const Step& step);
  void update_flags(Qpu& qpu, const Step& step, const Vector& result,
                    const Vector& lanes_set) const;
  // At each branch and at the end.
  void check_not_runaway(const Qpu& qpu) const;
  void branch(Qpu& qpu, const Step& step);
  void leave_delay_slot(Qpu& qpu, const Step& step);

  Memory& memory_;
  Counters counters_;
  ChipTiming timing_;
  Peripherals peripherals_;
  Clock runaway_clocks_;
  std::vector<Qpu> qpus_;

  BusAddress code_base_ = 0;
  std::vector<std::uint32_t> code_words_;
  std::vector<Step> steps_;
  bool tests_carry_ = false;
};

}  // namespace aesbench::qpu
