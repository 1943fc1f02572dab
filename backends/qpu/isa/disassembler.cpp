#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <span>

#include "aesbench/error.hpp"
#include "qpu/isa/assembly.hpp"
#include "qpu/isa/names.hpp"

namespace aesbench::qpu {
namespace {

std::string register_name(std::span<const names::Port> ports, std::uint8_t address, bool in_b) {
  for (const names::Port& port : ports) {
    if (port.address == address) return std::string(in_b ? port.in_b : port.in_a);
  }
  return fmt::format("r{}{}", in_b ? 'b' : 'a', address);
}

std::string suffix(std::string_view name) { return name.empty() ? "" : fmt::format(".{}", name); }

std::string destination(const Instruction& in, bool on_mul) {
  const bool in_b = in.swap != on_mul;
  std::string text = register_name(names::writes, on_mul ? in.mul.write : in.add.write, in_b);
  if (in.pack_mul && on_mul) text += suffix(names::colour_packs[in.pack]);
  if (!in.pack_mul && !in_b) text += suffix(names::packs[in.pack]);
  return text;
}

std::string source(const Instruction& in, std::uint8_t selector, bool on_mul) {
  std::string text;
  if (selector < select_a) {
    text = names::accumulators[selector];
  } else if (selector == select_a || in.signal != Signal::small_immediate) {
    const bool in_b = selector == select_b;
    text = register_name(names::reads, in_b ? in.read_b : in.read_a, in_b);
  } else if (const std::uint32_t value = small_immediate_value(in.read_b);
             is_small_integer(static_cast<std::int32_t>(value))) {
    text = fmt::to_string(static_cast<std::int32_t>(value));
  } else {
    text = fmt::format("{:#}", std::bit_cast<float>(value));
  }
  if (selector == (in.pack_mul ? select_r4 : select_a)) text += suffix(names::unpacks[in.unpack]);
  if (on_mul && in.rotates()) {
    text += in.read_b == rotate_by_r5 ? " << r5" : fmt::format(" >> {}", in.read_b - rotate_by_r5);
  }
  return text;
}

template <typename Opcode>
std::string modifiers(const Operation<Opcode>& slot, bool sets_flags) {
  const bool unused = slot.write == address::none && !sets_flags;
  const bool implied = slot.condition == (unused ? Condition::never : Condition::always);
  return suffix(implied ? "" : names::conditions[static_cast<int>(slot.condition)]) +
         suffix(sets_flags ? "setf" : "");
}

std::string alu_text(const Instruction& in) {
  std::string text = "nop";
  if (in.add.op != AddOp::nop) {
    const bool move = in.add.op == AddOp::bit_or && in.add.x == in.add.y;
    text = fmt::format("{}{} {}, {}", move ? "mov" : names::add_ops[static_cast<int>(in.add.op)],
                       modifiers(in.add, in.set_flags), destination(in, false),
                       source(in, in.add.x, false));
    if (!move && !is_unary(in.add.op)) text += ", " + source(in, in.add.y, false);
  }
  if (in.mul.op != MulOp::nop) {
    const bool move = in.mul.op == MulOp::v8min && in.mul.x == in.mul.y;
    text += fmt::format("; {}{} {}, {}", move ? "mov" : names::mul_ops[static_cast<int>(in.mul.op)],
                        modifiers(in.mul, in.set_flags && in.add.op == AddOp::nop),
                        destination(in, true), source(in, in.mul.x, true));
    if (!move) text += ", " + source(in, in.mul.y, true);
  }
  if (in.signal != Signal::none && in.signal != Signal::small_immediate) {
    text += fmt::format("; {}", names::signals[static_cast<int>(in.signal)]);
  }
  return text;
}

std::string load_text(const Instruction& in) {
  std::string_view name = "ldi";
  std::string value = fmt::format("{:#010x}", in.immediate);
  if (in.load_kind == LoadKind::semaphore) {
    name = (in.immediate & semaphore_decrement) != 0 ? "sacq" : "srel";
    value = fmt::to_string(in.immediate & 15);
  } else if (in.load_kind != LoadKind::word) {
    const int high_weight = in.load_kind == LoadKind::signed_lanes ? -2 : 2;
    std::array<int, lanes> items{};
    for (unsigned lane = 0; lane < lanes; ++lane) {
      items[lane] = static_cast<int>(in.immediate >> lane & 1) +
                    static_cast<int>(in.immediate >> (lanes + lane) & 1) * high_weight;
    }
    value = fmt::format("[{}]", fmt::join(items, ","));
  }
  const std::string second = in.mul.write == address::none ? "" : destination(in, true) + ", ";
  return fmt::format("{}{} {}, {}{}", name, modifiers(in.add, in.set_flags), destination(in, false),
                     second, value);
}

std::string branch_text(const Instruction& in) {
  return fmt::format("{}{} {}, {}{}", in.relative ? "brr" : "bra",
                     suffix(names::branch_conditions[in.branch_condition]), destination(in, false),
                     in.through_register ? fmt::format("ra{}, ", in.read_a) : "",
                     static_cast<std::int32_t>(in.immediate));
}

bool assembles_to(const std::string& text, std::uint64_t word) {
  try {
    return assemble(text) == Code{word};
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::string disassemble(std::uint64_t word) {
  const Instruction in = decode(word);
  const std::string text = in.is_alu()                   ? alu_text(in)
                           : in.signal == Signal::branch ? branch_text(in)
                                                         : load_text(in);
  // The syntax cannot spell reserved codes, or what other assemblers put in unused fields.
  return assembles_to(text, word) ? text : fmt::format(".long {:#018x}  # {}", word, text);
}

}  // namespace aesbench::qpu
