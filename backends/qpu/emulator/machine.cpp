// Launches: loading code, choosing which QPU goes next, and reporting a stop.
#include "qpu/emulator/machine.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "qpu/isa/assembly.hpp"

namespace aesbench::qpu {
namespace {

std::uint64_t instruction_at(const std::vector<std::uint32_t>& words, std::size_t index) {
  return words[2 * index] | std::uint64_t{words[2 * index + 1]} << 32;
}

void wipe(std::vector<Qpu>& qpus) {
  if (!qpus.empty()) common::wipe(qpus.data(), qpus.size() * sizeof(Qpu));
}

}  // namespace

Machine::Machine(Memory& memory, const Parameters& parameters)
    : memory_(memory),
      timing_(parameters, counters_),
      peripherals_(memory, timing_, counters_),
      runaway_clocks_(static_cast<Clock>(parameters.runaway_clocks)) {}

Machine::~Machine() { wipe(qpus_); }

void Machine::load(std::span<const Job> jobs) {
  if (jobs.empty() || jobs.size() > max_qpus) throw Fault("a launch takes 1 to 12 programs");
  const Memory::Region& code = memory_.region(jobs[0].code, "code");
  code_base_ = code.base;
  if (code.words != code_words_) {
    code_words_ = code.words;
    steps_.resize(code.bytes() / instruction_bytes);
    for (std::size_t i = 0; i < steps_.size(); ++i)
      steps_[i] = prepare(instruction_at(code.words, i));
    tests_carry_ = std::ranges::any_of(steps_, &Step::tests_carry);
  }
  wipe(qpus_);
  qpus_.clear();
  qpus_.resize(jobs.size());
  for (unsigned i = 0; i < jobs.size(); ++i) {
    if (!code.holds(jobs[i].code) || jobs[i].code % instruction_bytes != 0) {
      throw Fault("a launch's programs must be 8-byte aligned, in one allocation");
    }
    reset(qpus_[i], i, jobs[i]);
  }
  timing_.start_launch();
  peripherals_.start_launch(qpus_);
}

void Machine::reset(Qpu& qpu, unsigned number, const Job& job) const {
  qpu.number = number;
  qpu.pc = (job.code - code_base_) / instruction_bytes;
  qpu.next_uniform = job.uniforms;
  qpu.swaps_tmus = number % ChipTiming::qpus_per_slice >= 2;
  // A real QPU starts with leftovers, so a program must not get zeros here.
  for (unsigned i = 0; i < cell::lane_number; ++i) qpu.cells[i] = splat(0x9e3779b9 * (i + 1));
  Lanes numbers;
  std::iota(numbers.begin(), numbers.end(), 0);
  qpu.cells[cell::lane_number] = to_vector(numbers);
  qpu.cells[cell::qpu_number] = splat(number);
  for (std::uint8_t code = 0; code < 64; ++code) {
    qpu.cells[cell::small_immediates + code] = splat(small_immediate_value(code));
  }
}

Clock Machine::run(std::span<const Job> jobs) {
  Qpu* current = nullptr;
  try {
    load(jobs);
    // Time above, number below, so that one comparison orders the QPUs and breaks ties.
    constexpr Clock nobody = std::numeric_limits<Clock>::max();
    while (true) {
      Clock first = nobody, second = nobody;
      for (const Qpu& qpu : qpus_) {
        const Clock rank = qpu.status == Qpu::Status::running ? qpu.time << 4 | qpu.number : nobody;
        second = std::min(second, std::max(first, rank));
        first = std::min(first, rank);
      }
      if (first == nobody) break;
      current = &qpus_[first & 15];
      advance(*current, second >> 4);
    }
    for (Qpu& qpu : qpus_) {
      current = &qpu;
      if (qpu.status == Qpu::Status::awaiting_mutex) throw Fault("deadlock on the mutex");
      if (qpu.status == Qpu::Status::awaiting_semaphore) throw Fault("deadlock on a semaphore");
    }
    current = nullptr;
    peripherals_.check_all_ended();
  } catch (const Fault& fault) {
    stop(current, fault.what());
  }
  return account();
}

Clock Machine::account() {
  Clock end = 0, busy = 0;
  for (const Qpu& qpu : qpus_) {
    end = std::max(end, qpu.time);
    busy += qpu.time;
    counters_.execute_clocks += clocks_per_instruction * qpu.executed;
  }
  counters_.idle_clocks += max_qpus * end - busy;
  counters_.icache_hits =
      counters_.execute_clocks / clocks_per_instruction - counters_.icache_misses;
  return end;
}

void Machine::stop(const Qpu* qpu, const char* reason) const {
  if (qpu == nullptr) throw DeviceError(fmt::format("the QPU launch failed: {}", reason));
  const std::string text =
      qpu->pc < steps_.size() ? disassemble(instruction_at(code_words_, qpu->pc)) : "no code";
  throw DeviceError(fmt::format("QPU {} stopped at pc {:#06x} ({}): {}", qpu->number,
                                qpu->pc * instruction_bytes, text, reason));
}

}  // namespace aesbench::qpu
