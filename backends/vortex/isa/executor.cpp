#include "vortex/isa/executor.hpp"

#include <fmt/format.h>

#include <cstring>

#include "aesbench/error.hpp"
#include "vortex/bits.hpp"
#include "vortex/isa/extensions.hpp"
#include "vortex/isa/operations.hpp"

namespace aesbench::vortex {
namespace {

constexpr std::size_t max_divergences = 256;
constexpr std::uint32_t mscratch = 0x340;

std::uint32_t written_to_csr(Op op, std::uint32_t old, std::uint32_t operand) {
  if (op == Op::csrrw || op == Op::csrrwi) return operand;
  if (op == Op::csrrs || op == Op::csrrsi) return old | operand;
  return old & ~operand;
}

}  // namespace

void Executor::Warp::set_threads(std::uint32_t mask) {
  threads = mask;
  thread_count = static_cast<std::uint32_t>(std::popcount(mask));
}

Executor::Executor(const Config& config, unsigned core, Memory& memory)
    : config_(config),
      isa_(only(config.isa)),
      core_(core),
      memory_(memory),
      code_(memory.program().code),
      registers_(config.warps * rows * config.threads),
      warps_(config.warps) {
  for (unsigned i = 0; i < config.warps; ++i) {
    warps_[i].index = i;
    warps_[i].registers = &registers_[i * rows * config.threads];
  }
  warps_[0].pc = code_address;
  warps_[0].set_threads(1);
}

Executor::~Executor() { common::wipe(registers_.data(), registers_.size() * sizeof registers_[0]); }

void Executor::execute(unsigned index, Cycle now, Step& step) {
  Warp& warp = warps_[index];
  const std::uint32_t position = (warp.pc - code_address) / 4;
  if (position >= code_.size() || ++warp.since_output > config_.watchdog) stop(warp);
  const Instruction& instruction = code_[position];
  if ((instruction.sets & isa_) == 0) refuse(warp, instruction);
  step.instruction = &instruction;
  step.threads = warp.threads;
  step.thread_count = warp.thread_count;
  instructions_ += warp.thread_count;

  const std::uint32_t* a = row(warp, instruction.rs1);
  const std::uint32_t* b = row(warp, instruction.rs2);
  std::uint32_t* result = destination(warp, instruction);
  if (instruction.unit == Unit::extension) {
    instruction.extension->meaning.run(
        {warp.threads, result, a, b, row(warp, instruction.rs3), instruction.immediate});
    warp.pc += 4;
    return;
  }
  const bool computed =
      with_operation(instruction, warp.pc, [=, threads = warp.threads](auto operation) {
        for_each_thread(threads, [&](unsigned i) {
          result[i] = static_cast<std::uint32_t>(operation(a[i], b[i]));
        });
      });
  if (computed) {
    warp.pc += 4;
  } else if (instruction.unit == Unit::branch) {
    warp.pc = branch(warp, instruction);
  } else if (instruction.unit == Unit::simt) {
    warp.pc = control(warp, instruction);
  } else if (instruction.unit == Unit::load || instruction.unit == Unit::store) {
    access_memory(warp, instruction, step);
    warp.pc += 4;
  } else {
    access_csr(warp, instruction, now);
    warp.pc += 4;
  }
}

template <typename Value>
void Executor::load(Warp& warp, const Instruction& instruction, Step& step) {
  const std::uint32_t* bases = row(warp, instruction.rs1);
  std::uint32_t* result = destination(warp, instruction);
  for_each_thread(warp.threads, [&](unsigned i) {
    const std::uint32_t address = step.addresses[i] = bases[i] + instruction.immediate;
    const std::uint8_t* place = memory_.find(core_, address, false);
    if (place == nullptr || address % sizeof(Value) != 0) {
      access_fault(warp, i, address, sizeof(Value), false);
    }
    Value value;
    std::memcpy(&value, place, sizeof value);
    result[i] = static_cast<std::uint32_t>(std::int64_t{value});
  });
}

template <typename Value>
void Executor::store(Warp& warp, const Instruction& instruction, Step& step) {
  const std::uint32_t* bases = row(warp, instruction.rs1);
  const std::uint32_t* values = row(warp, instruction.rs2);
  for_each_bit(warp.threads, [&](unsigned i) {
    const std::uint32_t address = step.addresses[i] = bases[i] + instruction.immediate;
    std::uint8_t* place = memory_.find(core_, address, true);
    if (place == nullptr || address % sizeof(Value) != 0) {
      access_fault(warp, i, address, sizeof(Value), true);
    }
    const auto value = static_cast<Value>(values[i]);
    std::memcpy(place, &value, sizeof value);
    if (memory_.adds_output(address, sizeof value)) warp.since_output = 0;
  });
}

void Executor::access_memory(Warp& warp, const Instruction& instruction, Step& step) {
  switch (instruction.op) {
    case Op::lb:
      return load<std::int8_t>(warp, instruction, step);
    case Op::lbu:
      return load<std::uint8_t>(warp, instruction, step);
    case Op::lh:
      return load<std::int16_t>(warp, instruction, step);
    case Op::lhu:
      return load<std::uint16_t>(warp, instruction, step);
    case Op::lw:
      return load<std::uint32_t>(warp, instruction, step);
    case Op::sb:
      return store<std::uint8_t>(warp, instruction, step);
    case Op::sh:
      return store<std::uint16_t>(warp, instruction, step);
    default:
      return store<std::uint32_t>(warp, instruction, step);
  }
}

void Executor::access_csr(Warp& warp, const Instruction& instruction, Cycle now) {
  const Op op = instruction.op;
  const std::uint32_t number = instruction.immediate;
  // The field of rs1, which some forms take as the operand itself.
  const std::uint32_t field = (instruction.word >> 15) & 31;
  const bool from_field = op == Op::csrrwi || op == Op::csrrsi || op == Op::csrrci;
  const bool writes = op == Op::csrrw || op == Op::csrrwi || field != 0;
  for_each_bit(warp.threads, [&](unsigned i) {
    const std::uint32_t old = read_csr(warp, i, number, now);
    if (writes) {
      if (number != mscratch)
        fault(warp, fmt::format("illegal instruction: CSR {:#x} is read-only", number));
      const std::uint32_t operand = from_field ? field : row(warp, instruction.rs1)[i];
      row(warp, scratch_row)[i] = written_to_csr(op, old, operand);
    }
    destination(warp, instruction)[i] = old;
  });
}

std::uint32_t Executor::read_csr(const Warp& warp, unsigned thread, std::uint32_t number,
                                 Cycle now) const {
  const std::uint32_t warp_in_device = core_ * config_.warps + warp.index;
  const std::uint64_t retired = instructions_ - warp.thread_count;
  switch (number) {
    case VORTEX_THREAD_IN_WARP:
      return thread;
    case VORTEX_THREAD_IN_CORE:
      return warp.index * config_.threads + thread;
    case VORTEX_THREAD_IN_DEVICE:
      return warp_in_device * config_.threads + thread;
    case VORTEX_WARP_IN_CORE:
      return warp.index;
    case VORTEX_WARP_IN_DEVICE:
      return warp_in_device;
    case VORTEX_CORE:
      return core_;
    case VORTEX_THREADS:
      return config_.threads;
    case VORTEX_WARPS:
      return config_.warps;
    case VORTEX_CORES:
      return config_.cores;
    case VORTEX_CYCLES:
      return static_cast<std::uint32_t>(now);
    case VORTEX_CYCLES + VORTEX_HIGH_HALF:
      return static_cast<std::uint32_t>(now >> 32);
    case VORTEX_INSTRUCTIONS:
      return static_cast<std::uint32_t>(retired);
    case VORTEX_INSTRUCTIONS + VORTEX_HIGH_HALF:
      return static_cast<std::uint32_t>(retired >> 32);
    case mscratch:
      return row(warp, scratch_row)[thread];
    default:
      fault(warp, fmt::format("illegal instruction: there is no CSR {:#x}", number));
  }
}

std::uint32_t Executor::branch(Warp& warp, const Instruction& instruction) {
  const std::uint32_t* a = row(warp, instruction.rs1);
  const std::uint32_t* b = row(warp, instruction.rs2);
  const auto target_of = [&](unsigned i) {
    if (instruction.op == Op::jalr) return (a[i] + instruction.immediate) & ~1U;
    const bool taken = instruction.op == Op::jal || branch_taken(instruction.op, a[i], b[i]);
    return warp.pc + (taken ? instruction.immediate : 4);
  };
  // The hardware would follow the first thread in silence, and compute something else.
  const unsigned first = lowest_bit(warp.threads);
  const std::uint32_t target = target_of(first);
  for_each_bit(warp.threads & ~bit(first), [&](unsigned i) {
    if (target_of(i) == target) return;
    fault(warp, fmt::format("divergent branch: thread {} goes to {:#x}, but thread {} goes to "
                            "{:#x}; put the branch between a split and a join, as CALL_IF does",
                            first, target, i, target_of(i)));
  });
  if (target % 4 != 0)
    fault(warp, fmt::format("misaligned jump: {:#x} is not a multiple of 4", target));
  std::uint32_t* link = destination(warp, instruction);
  for_each_bit(warp.threads, [&](unsigned i) { link[i] = warp.pc + 4; });
  return target;
}

std::uint32_t Executor::control(Warp& warp, const Instruction& instruction) {
  // Thread 0 gives the operands, whether it is on or not.
  const std::uint32_t* a = row(warp, instruction.rs1);
  const std::uint32_t* b = row(warp, instruction.rs2);
  switch (instruction.op) {
    case Op::join:
      return join(warp);
    case Op::split:
      split(warp, a);
      break;
    case Op::wspawn:
      spawn(warp, a[0], b[0]);
      break;
    case Op::bar:
      arrive(warp, a[0], b[0]);
      break;
    default:  // tmc
      warp.set_threads(low_bits(std::min(a[0], config_.threads)));
      if (warp.threads == 0) active_ &= ~bit(warp.index);
  }
  if (waiting_ != 0 && runnable() == 0) {
    fault(warp,
          fmt::format("barrier deadlock: every running warp waits at a barrier for warps that "
                      "will never arrive (the waiting warps' mask is {:#x})",
                      waiting_));
  }
  return warp.pc + 4;
}

void Executor::spawn(const Warp& caller, std::uint32_t count, std::uint32_t pc) {
  const std::uint32_t all_but_warp_0 = low_bits(std::min(count, config_.warps)) & ~bit(0);
  for_each_bit(all_but_warp_0, [&](unsigned i) {
    if (pc % 4 != 0)
      fault(caller,
            fmt::format("wspawn cannot start warps at {:#x}, which is not a multiple of 4", pc));
    if ((active_ & bit(i)) != 0)
      fault(caller, fmt::format("wspawn cannot start warp {}, which is running", i));
    active_ |= bit(i);
    warps_[i].pc = pc;
    warps_[i].set_threads(1);
    warps_[i].divergences.clear();
  });
}

void Executor::split(Warp& warp, const std::uint32_t* predicates) {
  if (warp.divergences.size() >= max_divergences) {
    fault(warp, "splits are nested too deeply; most likely a split lacks its join");
  }
  std::uint32_t chosen = 0;
  for_each_bit(warp.threads, [&](unsigned i) { chosen |= predicates[i] != 0 ? bit(i) : 0; });
  warp.divergences.push_back({warp.threads, 0});
  if (chosen == 0 || chosen == warp.threads) return;
  warp.divergences.push_back({warp.threads & ~chosen, warp.pc + 4});
  warp.set_threads(chosen);
}

std::uint32_t Executor::join(Warp& warp) {
  if (warp.divergences.empty()) fault(warp, "this join has no split before it");
  const Divergence entry = warp.divergences.back();
  warp.divergences.pop_back();
  warp.set_threads(entry.threads);
  return entry.resume_pc != 0 ? entry.resume_pc : warp.pc + 4;
}

void Executor::arrive(const Warp& warp, std::uint32_t barrier, std::uint32_t count) {
  std::uint32_t& arrived = barriers_[barrier % barriers_.size()];
  arrived |= bit(warp.index);
  waiting_ |= bit(warp.index);
  if (static_cast<std::uint32_t>(std::popcount(arrived)) < count) return;
  waiting_ &= ~arrived;
  arrived = 0;
}

void Executor::fault(const Warp& warp, const std::string& reason) const {
  throw DeviceError(
      fmt::format("vortex core {}, warp {}, pc {:#010x}: {}", core_, warp.index, warp.pc, reason));
}

void Executor::stop(const Warp& warp) const {
  if (warp.since_output <= config_.watchdog)
    fault(warp, "the warp reached an address that holds no code");
  fault(warp, fmt::format("runaway kernel: the warp ran {} instructions without storing new "
                          "output; if it needs more, raise vortex.watchdog",
                          config_.watchdog));
}

void Executor::refuse(const Warp& warp, const Instruction& instruction) const {
  std::string reason = fmt::format("illegal instruction {:#010x}", instruction.word);
  if (instruction.sets != 0) {
    reason +=
        fmt::format(": vortex.isa={} lacks `{}`; use --set vortex.isa={}",
                    isa_names[static_cast<unsigned>(config_.isa)],
                    disassemble(instruction, warp.pc), isa_names[lowest_bit(instruction.sets)]);
  } else {
    reason +=
        ": if it is one of your own, give it an entry in backends/vortex/isa/extensions.cpp; see "
        "\"Your own instruction\" in docs/vortex.md";
  }
  fault(warp, reason);
}

void Executor::access_fault(const Warp& warp, unsigned thread, std::uint32_t address,
                            unsigned bytes, bool writing) const {
  std::string cause = "there is no memory at that address";
  if (memory_.find(core_, address, false) != nullptr) cause = "that memory is read-only";
  if (address % bytes != 0) cause = fmt::format("the address is not a multiple of {}", bytes);
  fault(warp, fmt::format("thread {} cannot {} a {}-byte value at {:#010x}: {}", thread,
                          writing ? "store" : "load", bytes, address, cause));
}

}  // namespace aesbench::vortex
