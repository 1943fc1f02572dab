// What one core's instructions do to registers, thread masks and memory. It knows nothing of time.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "vortex/config.hpp"
#include "vortex/isa/instruction.hpp"
#include "vortex/isa/memory.hpp"

namespace aesbench::vortex {

// An executed instruction, as timing needs it.
struct Step {
  const Instruction* instruction = nullptr;
  std::uint32_t threads = 0;
  std::uint32_t thread_count = 0;
  std::array<std::uint32_t, max_threads> addresses{};  // of a load's or a store's active threads
};

class Executor {
 public:
  Executor(const Config& config, unsigned core, Memory& memory);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  // Runs the warp's next instruction. A fault throws DeviceError with core, warp, pc and reason.
  void execute(unsigned warp, Cycle now, Step& step);

  std::uint32_t pc(unsigned warp) const { return warps_[warp].pc; }
  // The warps that have neither ended nor stopped at a barrier.
  std::uint32_t runnable() const { return active_ & ~waiting_; }
  // Active threads, summed over instructions.
  std::uint64_t instructions() const { return instructions_; }

 private:
  // An entry of the reconvergence (IPDOM) stack.
  struct Divergence {
    std::uint32_t threads;
    std::uint32_t resume_pc;  // 0 to carry on after the join
  };
  struct Warp {
    unsigned index = 0;
    std::uint32_t pc = 0;
    std::uint32_t threads = 0;
    std::uint32_t thread_count = 0;
    std::uint32_t since_output = 0;
    std::uint32_t* registers = nullptr;
    std::vector<Divergence> divergences;

    void set_threads(std::uint32_t mask);
  };

  // Rows after the 32 registers: where writes to x0 go, and mscratch.
  static constexpr unsigned discard_row = 32;
  static constexpr unsigned scratch_row = 33;
  static constexpr unsigned rows = 34;

  std::uint32_t* row(const Warp& warp, unsigned number) const {
    return warp.registers + number * config_.threads;
  }
  std::uint32_t* destination(const Warp& warp, const Instruction& instruction) const {
    return row(warp, instruction.rd != 0 ? instruction.rd : discard_row);
  }

  template <typename Value>
  void load(Warp& warp, const Instruction& instruction, Step& step);
  template <typename Value>
  void store(Warp& warp, const Instruction& instruction, Step& step);
  void access_memory(Warp& warp, const Instruction& instruction, Step& step);
  void access_csr(Warp& warp, const Instruction& instruction, Cycle now);
  std::uint32_t read_csr(const Warp& warp, unsigned thread, std::uint32_t number, Cycle now) const;

  // These return the next pc.
  std::uint32_t branch(Warp& warp, const Instruction& instruction);
  std::uint32_t control(Warp& warp, const Instruction& instruction);
  std::uint32_t join(Warp& warp);

  void spawn(const Warp& caller, std::uint32_t count, std::uint32_t pc);
  void split(Warp& warp, const std::uint32_t* predicates);
  void arrive(const Warp& warp, std::uint32_t barrier, std::uint32_t count);

  [[noreturn]] void fault(const Warp& warp, const std::string& reason) const;
  [[noreturn]] void stop(const Warp& warp) const;
  [[noreturn]] void refuse(const Warp& warp, const Instruction& instruction) const;
  [[noreturn]] void access_fault(const Warp& warp, unsigned thread, std::uint32_t address,
                                 unsigned bytes, bool writing) const;

  Config config_;
  IsaSet isa_;
  unsigned core_;
  Memory& memory_;
  std::span<const Instruction> code_;
  std::vector<std::uint32_t> registers_;
  std::vector<Warp> warps_;
  std::uint32_t active_ = 1;
  std::uint32_t waiting_ = 0;
  std::array<std::uint32_t, 4> barriers_{};
  std::uint64_t instructions_ = 0;
};

}  // namespace aesbench::vortex
