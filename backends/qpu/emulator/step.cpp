#include "qpu/emulator/step.hpp"

#include <algorithm>
#include <initializer_list>

#include "qpu/emulator/alu.hpp"
#include "qpu/isa/names.hpp"

namespace aesbench::qpu {
namespace {

bool among(std::uint8_t address, std::initializer_list<std::uint8_t> addresses) {
  return std::ranges::count(addresses, address) != 0;
}

bool is_vpm(std::uint8_t address) { return address >= address::vpm && address <= address::dma; }
bool is_tmu(std::uint8_t address) { return among(address, {address::tmu0, address::tmu1}); }
bool is_accumulator(std::uint8_t write) {
  return (write >= address::r0 && write < address::r0 + 4) || write == address::r5;
}
// r5 counts, because a write to it spreads lanes.
bool is_peripheral(std::uint8_t write) {
  return write >= address::tmu_noswap && write != address::none;
}
bool has_side_effect(std::uint8_t read) {
  return read >= file_registers && read != address::none && read != address::number;
}

// One ALU's part, whichever ALU it is.
struct Side {
  bool active;
  Condition condition;
  std::uint8_t write;
  bool in_b;
  std::uint8_t x, y;
  bool packs;

  template <typename Opcode>
  Side(const Instruction& in, const Operation<Opcode>& slot, bool on_mul)
      : active(slot.op != Opcode::nop || !in.is_alu()),
        condition(in.signal == Signal::branch ? Condition::always : slot.condition),
        write(slot.write),
        in_b(in.swap != on_mul),
        x(slot.x),
        y(slot.y),
        packs(in.pack != 0 && (in.pack_mul ? on_mul : !in_b)) {}

  bool writes() const { return condition != Condition::never && write != address::none; }
};

class Checker {
 public:
  explicit Checker(const Instruction& instruction)
      : in(instruction),
        add(in, in.add, false),
        mul(in, in.mul, true),
        read_b(in.signal == Signal::small_immediate ? address::none : in.read_b) {}

  const char* fault() const {
    for (const char* found : {encoding(), side(add), side(mul), pairing(), packing(), operands()}) {
      if (found != nullptr) return found;
    }
    return nullptr;
  }

  int reads(bool (*kind)(std::uint8_t)) const { return int{kind(in.read_a)} + int{kind(read_b)}; }
  bool reads(std::uint8_t address) const { return in.read_a == address || read_b == address; }
  int writes(bool (*kind)(std::uint8_t)) const {
    return int{add.writes() && kind(add.write)} + int{mul.writes() && kind(mul.write)};
  }
  bool writes(std::uint8_t address) const {
    return (add.writes() && add.write == address) || (mul.writes() && mul.write == address);
  }
  bool loads_tmu() const {
    return in.signal == Signal::load_tmu0 || in.signal == Signal::load_tmu1;
  }
  bool semaphore() const { return in.load_kind == LoadKind::semaphore; }

  const Instruction& in;
  const Side add, mul;
  const std::uint8_t read_b;

 private:
  const char* encoding() const {
    if (in.signal == Signal::breakpoint) return "breakpoint (an all-zero word is one)";
    if (in.is_alu() && in.signal != Signal::none && in.signal != Signal::end &&
        in.signal != Signal::small_immediate && !loads_tmu()) {
      return "not implemented: thread switches and the signals of fragment shaders";
    }
    if (names::add_ops[static_cast<int>(in.add.op)].empty()) return "reserved add opcode";
    if (!among(static_cast<std::uint8_t>(in.load_kind), {0, 1, 3, 4})) {
      return "reserved kind of load immediate";
    }
    if (among(in.branch_condition, {12, 13, 14})) return "reserved branch condition";
    for (const std::uint8_t read : {in.read_a, read_b}) {
      if (has_side_effect(read) && !is_vpm(read) &&
          !among(read, {address::uniform, address::mutex})) {
        return "not implemented: reading varyings, pixel data or a reserved address";
      }
    }
    if (in.set_flags && in.add.op != AddOp::nop && in.add.condition == Condition::never) {
      return "flags set by an add operation whose condition is 'never'";
    }
    if (in.set_flags && !add.active && !mul.active) return "flags set with both ALUs idle";
    if (in.signal == Signal::end && file_writes(in) != 0) return "thrend writes a file register";
    return nullptr;
  }

  static const char* side(const Side& alu) {
    if (!alu.active && alu.writes()) return "the result of a nop is written";
    if (!is_peripheral(alu.write)) return nullptr;
    if (alu.write >= address::sfu && alu.write < address::tmu0) {
      return "not implemented: the SFU, whose precision is not documented";
    }
    if (alu.write > address::uniform_address && !is_vpm(alu.write) && !is_tmu(alu.write) &&
        alu.write != address::mutex) {
      return "not implemented: the tile buffer and texture lookups";
    }
    if (alu.condition != Condition::always && alu.write != address::host_interrupt) {
      return "conditional write to a peripheral or to r5";
    }
    return nullptr;
  }

  const char* pairing() const {
    const bool opposite = (static_cast<int>(add.condition) ^ static_cast<int>(mul.condition)) == 1;
    if (add.writes() && mul.writes() && add.write == mul.write && add.write >= file_registers &&
        (is_peripheral(add.write) || !opposite)) {
      return "both ALUs write the same accumulator or peripheral";
    }
    if (writes(is_tmu) + int{loads_tmu()} + int{reads(address::mutex)} + int{semaphore()} > 1) {
      return "more than one TMU, mutex or semaphore access in an instruction";
    }
    if (in.read_a == read_b && has_side_effect(read_b) && read_b != address::vpm_setup) {
      return "a peripheral is read through both ports";
    }
    const int vpm_accesses = reads(is_vpm) + writes(is_vpm);
    if (vpm_accesses > (reads(address::vpm) && writes(address::vpm) ? 2 : 1) ||
        (vpm_accesses > 0 && loads_tmu())) {
      return "a VPM or DMA access shares its instruction with another, or with ldtmu";
    }
    return nullptr;
  }

  const char* packing() const {
    const Side& packed = add.packs ? add : mul;
    if (in.pack == 0 || !packed.writes()) return nullptr;
    if (in.pack_mul) {
      if (names::colour_packs[in.pack].empty()) return "reserved colour pack";
      return in.pack > 3 && is_peripheral(packed.write) ? "byte pack into a peripheral" : nullptr;
    }
    if (packed.write >= file_registers) return "pack into something other than file A";
    const bool floats = add.packs ? yields_floats(in.add.op) : in.mul.op == MulOp::fmul;
    return floats && among(in.pack & 7, {1, 2}) ? "not implemented: packing to float16" : nullptr;
  }

  const char* operands() const {
    if (!in.is_alu()) return nullptr;
    for (const Side& alu : {add, mul}) {
      if (!alu.active) continue;
      if ((in.read_a == address::none && among(select_a, {alu.x, alu.y})) ||
          (in.signal != Signal::small_immediate && in.read_b == address::none &&
           among(select_b, {alu.x, alu.y}))) {
        return "an operand comes from a port that reads nothing";
      }
    }
    if (in.rotates() && mul.active && (mul.x < select_r4) != (mul.y < select_r4)) {
      return "a rotation mixes r0 to r3 with other operands";
    }
    return nullptr;
  }
};

std::uint8_t port_cell(const Instruction& in, bool in_b) {
  if (in_b && in.signal == Signal::small_immediate) return cell::small_immediates + in.read_b;
  const std::uint8_t address = in_b ? in.read_b : in.read_a;
  if (address < file_registers) return address + (in_b ? file_registers : 0);
  if (address == address::number) return in_b ? cell::qpu_number : cell::lane_number;
  return in_b ? cell::port_b : cell::port_a;
}

std::uint8_t operand_cell(const Instruction& in, std::uint8_t selector) {
  if (in.unpack != 0 && selector == (in.pack_mul ? select_r4 : select_a)) return cell::unpacked;
  return selector < select_a ? cell::r0 + selector : port_cell(in, selector == select_b);
}

std::uint8_t result_cell(const Side& alu, std::uint8_t output) {
  if (!alu.writes() || is_peripheral(alu.write)) return output;
  if (alu.write >= address::r0) return cell::r0 + alu.write - address::r0;
  return alu.write + (alu.in_b ? file_registers : 0);
}

}  // namespace

Step prepare(std::uint64_t word) {
  Step step;
  step.in = decode(word);
  const Instruction& in = step.in;
  const Checker check(in);
  step.fault = check.fault();
  if (step.fault != nullptr) return step;

  step.file_reads = file_reads(in);
  step.file_writes = file_writes(in);
  step.add_x = operand_cell(in, in.add.x);
  step.add_y = operand_cell(in, in.add.y);
  step.mul_x = operand_cell(in, in.mul.x);
  step.mul_y = operand_cell(in, in.mul.y);
  step.add_to = result_cell(check.add, cell::add_output);
  step.mul_to = result_cell(check.mul, cell::mul_output);
  step.unpack_from = in.pack_mul ? cell::r4 : port_cell(in, false);

  step.rotates = in.rotates() && in.mul.op != MulOp::nop;
  step.within_quads = in.mul.x >= select_r4;
  if (step.rotates) {
    step.rotation_reads = (1 << in.mul.x | 1 << in.mul.y) & 0x3f;
    if (in.read_b == rotate_by_r5) step.rotation_reads |= 1 << select_r5;
  }
  if (check.loads_tmu()) step.accumulator_writes = 1 << select_r4;
  bool conditional = false;
  for (const Side& alu : {check.add, check.mul}) {
    if (alu.writes() && is_accumulator(alu.write)) {
      step.accumulator_writes |= 1 << (alu.write - address::r0);
    }
    conditional |= alu.condition > Condition::always;
    step.tests_carry |= alu.condition >= Condition::carry;
  }
  step.tests_carry |= in.branch_condition / 4 == 2;

  step.reads_peripheral = check.reads(has_side_effect) > 0;
  step.writes_peripheral = check.writes(is_peripheral) > 0;
  step.shared = step.reads_peripheral || check.semaphore() ||
                check.writes(is_peripheral) > int{check.writes(address::r5)};
  constexpr std::uint64_t register14 = 1ULL << 14 | 1ULL << (file_registers + 14);
  step.barred_at_end = check.reads(address::uniform) || check.reads(is_vpm) > 0 ||
                       check.writes(is_vpm) > 0 ||
                       ((step.file_reads | step.file_writes) & register14) != 0;
  step.plain = (in.signal == Signal::none || in.signal == Signal::small_immediate) &&
               !conditional && !in.set_flags && in.pack == 0 && in.unpack == 0 &&
               !step.reads_peripheral && !step.writes_peripheral;
  return step;
}

}  // namespace aesbench::qpu
