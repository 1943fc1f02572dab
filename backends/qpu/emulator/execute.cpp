// One QPU's instruction loop.
#include <algorithm>

#include "aesbench/cpu.hpp"
#include "qpu/emulator/machine.hpp"

namespace aesbench::qpu {
namespace {

constexpr unsigned instructions_per_line = line_bytes / instruction_bytes;

QPU_INLINE const Vector& flag(const Qpu& qpu, unsigned which) {
  if (!qpu.flag_known[which]) throw Fault("a condition tests a flag whose value is undefined");
  return qpu.flags[which];
}

// All ones where the condition holds. After `never` and `always`, each flag has two: set and clear.
QPU_INLINE Vector lanes_where(const Qpu& qpu, Condition condition) {
  const auto code = static_cast<unsigned>(condition);
  if (condition <= Condition::always) return splat(0 - code);
  const Vector& set = flag(qpu, code / 2 - 1);
  const std::uint32_t invert = 0 - (code & 1);
  return {set.low ^ invert, set.high ^ invert};
}

QPU_INLINE Vector mul_result(const Qpu& qpu, const Step& step) {
  const Vector product = mul_alu(step.in.mul.op, qpu.cells[step.mul_x], qpu.cells[step.mul_y]);
  if (!step.rotates) return {product.low, product.high};
  const unsigned fixed = step.in.read_b - rotate_by_r5;
  return rotate(product, fixed != 0 ? fixed : qpu.cells[cell::r5].first(), step.within_quads);
}

QPU_INLINE Vector immediate(const Instruction& in) {
  if (in.load_kind == LoadKind::word || in.load_kind == LoadKind::semaphore) {
    return splat(in.immediate);
  }
  // Two bits for each lane: bit i, and bit 16 + i above it.
  const std::uint32_t high_weight = in.load_kind == LoadKind::signed_lanes ? -2 : 2;
  const Half low = (Half{} + in.immediate) >> Half{0, 1, 2, 3, 4, 5, 6, 7}, high = low >> 8;
  return {(low & 1) + (low >> lanes & 1) * high_weight,
          (high & 1) + (high >> lanes & 1) * high_weight};
}

QPU_INLINE void execute_plain(Qpu& qpu, const Step& step) {
  const Vector sum = add_alu(step.in.add.op, qpu.cells[step.add_x], qpu.cells[step.add_y]);
  if (step.in.mul.op != MulOp::nop) qpu.cells[step.mul_to].set(mul_result(qpu, step));
  qpu.cells[step.add_to].set(sum);
}

[[noreturn]] void report_hazard(const Qpu& qpu, const Step& step) {
  throw Fault((step.file_reads & qpu.last_file_writes) != 0
                  ? "reads a file register that the previous instruction wrote"
                  : "a rotation depends on an accumulator that the previous instruction wrote");
}

void begin_delay_slots(Qpu& qpu, unsigned slots) {
  if (qpu.countdown != 0) throw Fault("branch or thrend in a delay slot");
  qpu.countdown = slots + 1;
}

}  // namespace

// A hit disturbs nobody, so only a miss waits for its turn.
QPU_INLINE bool Machine::fetch(Qpu& qpu, Clock horizon) {
  if (qpu.pc >= steps_.size()) throw Fault("the program ran off the end of its code");
  const std::uint32_t line = code_base_ / line_bytes + qpu.pc / instructions_per_line;
  const Cache::Line* hit = timing_.instruction_cache(qpu.number).find(line);
  if (hit == nullptr && qpu.time > horizon) return false;
  qpu.stall_until(
      hit != nullptr ? hit->ready : timing_.instruction_miss(qpu.number, line, qpu.time),
      counters_.icache_stall_clocks);
  qpu.fetched_line = qpu.pc / instructions_per_line;
  return true;
}

QPU_INLINE void Machine::update_flags(Qpu& qpu, const Step& step, const Vector& result,
                                      const Vector& lanes_set) const {
  const Instruction& in = step.in;
  const auto update = [&](Qpu::Flag which, const Vector& value) __attribute__((always_inline)) {
    qpu.flags[which].set(select(lanes_set, value, qpu.flags[which]));
    qpu.flag_known[which] = true;
  };
  const Half sign = Half{} + 31;
  update(Qpu::zero, {half::is_zero(result.low), half::is_zero(result.high)});
  update(Qpu::negative,
         {half::shift_signed(result.low, sign), half::shift_signed(result.high, sign)});
  if (!tests_carry_) return;
  update(Qpu::carry, add_carry(in.add.op, qpu.cells[step.add_x], qpu.cells[step.add_y]));
  // Reports from hardware disagree on these two.
  if (in.add.op == AddOp::itof || (in.add.op == AddOp::nop && in.mul.op == MulOp::mul24)) {
    qpu.flag_known[Qpu::carry] = false;
  }
}

// In the hardware's order: read, unpack, compute, rotate, pack, write, signal.
QPU_INLINE void Machine::execute(Qpu& qpu, const Step& step) {
  const Instruction& in = step.in;
  auto& cells = qpu.cells;
  if (step.reads_peripheral) {
    peripherals_.read(qpu, in.read_a, false);
    if (in.signal != Signal::small_immediate) peripherals_.read(qpu, in.read_b, true);
  }
  if (in.unpack != 0) cells[cell::unpacked].set(unpack(in, cells[step.unpack_from]));

  Vector sum =
      in.is_alu() ? add_alu(in.add.op, cells[step.add_x], cells[step.add_y]) : immediate(in);
  Vector product{sum.low, sum.high};
  if (in.mul.op != MulOp::nop) product.set(mul_result(qpu, step));
  Vector add_lanes = lanes_where(qpu, in.add.condition);
  Vector mul_lanes = lanes_where(qpu, in.mul.condition);
  if (in.set_flags) {
    const bool from_mul = in.is_alu() && in.add.op == AddOp::nop;
    update_flags(qpu, step, from_mul ? product : sum, from_mul ? mul_lanes : add_lanes);
  }

  if (in.pack != 0) {
    if (in.pack_mul || in.swap) {
      product = pack(in, product, cells[step.mul_to]);
    } else if (in.pack == pack_saturate_word &&
               (in.add.op == AddOp::add || in.add.op == AddOp::sub)) {
      sum = saturating(in.add.op, cells[step.add_x], cells[step.add_y]);
    } else {
      sum = pack(in, sum, cells[step.add_to]);
    }
  }
  if (step.writes_peripheral) {
    // So that a lane which fails its condition does not interrupt the host.
    cells[cell::add_output].set(splat(0));
    cells[cell::mul_output].set(splat(0));
  }
  cells[step.add_to].set(select(add_lanes, sum, cells[step.add_to]));
  cells[step.mul_to].set(select(mul_lanes, product, cells[step.mul_to]));
  if (step.writes_peripheral) {
    peripherals_.write(qpu, in.add.write, in.swap, cells[cell::add_output]);
    peripherals_.write(qpu, in.mul.write, !in.swap, cells[cell::mul_output]);
  }

  if (in.signal == Signal::load_tmu0 || in.signal == Signal::load_tmu1) {
    peripherals_.collect(qpu, in.signal == Signal::load_tmu1 ? 1 : 0);
  } else if (in.signal == Signal::end) {
    begin_delay_slots(qpu, end_delay_slots);
    qpu.ending = true;
  }
}

void Machine::check_not_runaway(const Qpu& qpu) const {
  if (qpu.time > runaway_clocks_) {
    throw Fault(fmt::format(
        "runaway program: still going after {} clocks, which is the limit qpu.runaway_clocks",
        runaway_clocks_));
  }
}

void Machine::branch(Qpu& qpu, const Step& step) {
  const Instruction& in = step.in;
  check_not_runaway(qpu);
  begin_delay_slots(qpu, branch_delay_slots);
  qpu.target = qpu.pc + 1 + branch_delay_slots;
  if (in.branch_condition != branch_always) {
    // Each flag has four: all set, all clear, any set, any clear.
    const bool wants_clear = (in.branch_condition & 1) != 0, any = (in.branch_condition & 2) != 0;
    const auto matching =
        std::ranges::count(to_lanes(flag(qpu, in.branch_condition / 4)), wants_clear ? 0U : ~0U);
    if (any ? matching == 0 : matching != lanes) return;
  }
  const BusAddress link = code_base_ + qpu.target * instruction_bytes;
  BusAddress target = in.immediate + (in.relative ? link : 0);
  if (in.through_register) {
    const Lanes values = to_lanes(qpu.cells[in.read_a]);
    if (std::ranges::count(values, values[0]) != lanes)
      throw Fault("branch register's lanes differ");
    target += values[0];
    // The register number's low bit doubles as "set flags".
    if (in.read_a % 2 != 0) qpu.flag_known = {};
  }
  qpu.target = (target - code_base_) / instruction_bytes;
  if (target % instruction_bytes != 0 || qpu.target >= steps_.size()) {
    throw Fault(
        fmt::format("branch to {:#010x}, which is not an instruction of this code", target));
  }
  qpu.cells[step.add_to] = qpu.cells[step.mul_to] = splat(link);
  if (step.writes_peripheral) {
    peripherals_.write(qpu, in.add.write, in.swap, splat(link));
    peripherals_.write(qpu, in.mul.write, !in.swap, splat(link));
  }
}

void Machine::leave_delay_slot(Qpu& qpu, const Step& step) {
  if (qpu.ending && step.barred_at_end) {
    throw Fault("uniforms, VPM, DMA, ra14 and rb14 are barred from the last three instructions");
  }
  if (--qpu.countdown != 0) {
    ++qpu.pc;
  } else if (qpu.ending) {
    check_not_runaway(qpu);
    peripherals_.check_ended(qpu);
    qpu.status = Qpu::Status::ended;
  } else {
    qpu.pc = qpu.target;
  }
}

QPU_INLINE void Machine::advance_inline(Qpu& qpu, Clock horizon) {
  const Step* const steps = steps_.data();
  while (true) {
    if (qpu.pc / instructions_per_line != qpu.fetched_line && !fetch(qpu, horizon)) return;
    const Step& step = steps[qpu.pc];
    if (((step.file_reads & qpu.last_file_writes) |
         (step.rotation_reads & qpu.last_accumulator_writes)) != 0) {
      report_hazard(qpu, step);
    }
    if (step.plain) {
      execute_plain(qpu, step);
    } else {
      if (step.fault != nullptr) throw Fault(step.fault);
      if (step.shared) {
        if (qpu.time > horizon || !peripherals_.synchronise(qpu, step.in)) return;
        // It may wake a QPU, which would then be next in line.
        horizon = qpu.time;
      }
      if (step.in.signal == Signal::branch) {
        branch(qpu, step);
      } else {
        execute(qpu, step);
      }
    }
    qpu.last_file_writes = step.file_writes;
    qpu.last_accumulator_writes = step.accumulator_writes;
    qpu.time += clocks_per_instruction;
    ++qpu.executed;
    if (qpu.countdown == 0) {
      ++qpu.pc;
    } else {
      leave_delay_slot(qpu, step);
      if (qpu.status == Qpu::Status::ended) return;
    }
  }
}

#ifdef __x86_64__
__attribute__((target("avx2"))) void Machine::advance_with_avx2(Qpu& qpu, Clock horizon) {
  advance_inline(qpu, horizon);
}
#endif

void Machine::advance(Qpu& qpu, Clock horizon) {
#ifdef __x86_64__
  static const bool has_avx2 = cpu_has().avx2;
  if (has_avx2) return advance_with_avx2(qpu, horizon);
#endif
  advance_inline(qpu, horizon);
}

}  // namespace aesbench::qpu
