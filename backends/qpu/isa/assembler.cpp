#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <optional>
#include <span>

#include "aesbench/error.hpp"
#include "qpu/isa/assembly.hpp"
#include "qpu/isa/names.hpp"

namespace aesbench::qpu {
namespace {

using Text = std::string_view;
using Labels = std::map<Text, std::size_t>;

[[noreturn]] void refuse(Text cause, Text culprit) {
  throw InputError(fmt::format("{} '{}'", cause, culprit.substr(0, 80)));
}

Text trim(Text text) {
  const auto first = text.find_first_not_of(" \t\r");
  if (first == Text::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r") - first + 1);
}

// Removes and returns what precedes the first of `separators`.
Text take(Text& text, Text separators) {
  const auto end = text.find_first_of(separators);
  const Text head = text.substr(0, end);
  text = end == Text::npos ? Text{} : text.substr(end + 1);
  return trim(head);
}

std::vector<Text> split(Text text, Text separators) {
  std::vector<Text> parts;
  text = trim(text);
  while (!text.empty()) parts.push_back(take(text, separators));
  return parts;
}

std::optional<std::uint8_t> code_of(std::span<const Text> table, Text name) {
  const auto found = std::ranges::find(table, name);
  if (name.empty() || found == table.end()) return std::nullopt;
  return static_cast<std::uint8_t>(found - table.begin());
}

// A pack or unpack suffix may end in i or f, for the reader's sake.
std::uint8_t suffix_code(std::span<const Text> table, Text suffix) {
  Text name = suffix;
  if (name.ends_with('i') || name.ends_with('f')) name.remove_suffix(1);
  if (const auto code = code_of(table, name)) return *code;
  refuse("unknown suffix", suffix);
}

std::uint64_t parse_unsigned(Text text) {
  const bool hex = text.starts_with("0x");
  const Text digits = text.substr(hex ? 2 : 0);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, hex ? 16 : 10);
  if (error != std::errc{} || end != digits.end()) refuse("expected a number, not", text);
  return value;
}

std::uint32_t parse_word(Text text) {
  if (text.find('.') != Text::npos) {
    float value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || end != text.end()) refuse("expected a number, not", text);
    return std::bit_cast<std::uint32_t>(value);
  }
  const bool negative = text.starts_with('-');
  const std::uint64_t size = parse_unsigned(text.substr(negative ? 1 : 0));
  if (size > (negative ? 0x80000000U : 0xffffffffU)) refuse("more than 32 bits in", text);
  return static_cast<std::uint32_t>(negative ? 0 - size : size);
}

std::uint8_t parse_below(Text text, unsigned limit) {
  const std::uint64_t value = parse_unsigned(text);
  if (value >= limit) refuse(fmt::format("expected 0 to {}, not", limit - 1), text);
  return static_cast<std::uint8_t>(value);
}

bool is_number(Text text) { return text.find_first_of("-0123456789") == 0; }

struct Register {
  std::uint8_t address;
  bool in_a;
  bool in_b;
};

Register parse_register(std::span<const names::Port> ports, Text name) {
  for (const names::Port& port : ports) {
    if (port.in_a == name || port.in_b == name) {
      return {port.address, port.in_a == name, port.in_b == name};
    }
  }
  if ((name.starts_with("ra") || name.starts_with("rb")) && is_number(name.substr(2))) {
    return {parse_below(name.substr(2), file_registers), name[1] == 'a', name[1] == 'b'};
  }
  refuse("unknown register", name);
}

// "name.suffix.suffix operand, operand"
struct Clause {
  Text name;
  std::vector<Text> suffixes;
  std::vector<Text> operands;

  explicit Clause(Text text) {
    Text mnemonic = take(text, " \t");
    name = take(mnemonic, ".");
    suffixes = split(mnemonic, ".");
    const auto list = std::min(text.find('['), text.size());
    operands = split(text.substr(0, list), ",");
    if (list < text.size()) operands.push_back(trim(text.substr(list)));
  }

  void expect_operands(std::size_t fewest, std::size_t most) const {
    if (operands.size() < fewest || operands.size() > most) {
      refuse("wrong number of operands for", name);
    }
  }
};

// Builds one instruction, and refuses clauses that compete for a field.
class LineAssembler {
 public:
  LineAssembler(const Labels& labels, std::size_t index) : labels_(labels), index_(index) {}

  std::uint64_t assemble(Text line) {
    if (line.starts_with(".long") || line.starts_with(".word"))
      return parse_unsigned(trim(line.substr(5)));
    const std::vector<Text> clauses = split(line, ";");
    for (const Text text : clauses) {
      const Clause clause(text);
      if (clause.name == "ldi" || clause.name == "sacq" || clause.name == "srel") {
        load_immediate(clause);
      } else if (clause.name == "brr" || clause.name == "bra") {
        branch(clause);
      } else {
        alu_clause(clause);
      }
      if (!out_.is_alu() && clauses.size() > 1) refuse("nothing can share a line with", text);
    }
    route_shared_reads();
    if (immediate_ || rotation_) set_small_immediate();
    out_.swap = swap_.value_or(false);
    out_.pack_mul = pack_mul_.value_or(false);
    out_.read_a = read_a_.value_or(address::none);
    if (out_.signal != Signal::small_immediate) out_.read_b = read_b_.value_or(address::none);
    out_.unpack = out_.pack_mul ? unpack_r4_.value_or(0) : unpack_a_.value_or(0);
    return encode(out_);
  }

 private:
  template <typename Value>
  static void claim(std::optional<Value>& field, Value value, Text culprit) {
    if (field && *field != value) refuse("the rest of the instruction conflicts with", culprit);
    field = value;
  }

  void alu_clause(Clause clause) {
    if (const auto signal = code_of(names::signals, clause.name)) {
      clause.expect_operands(0, 0);
      if (out_.signal != Signal::none) refuse("a second signal,", clause.name);
      out_.signal = static_cast<Signal>(*signal);
      return;
    }
    if (clause.name == "nop") {
      clause.expect_operands(0, 0);
      add_taken_ = true;
      return;
    }
    const bool move = clause.name == "mov";
    if (move) clause.name = add_taken_ ? "v8min" : "or";
    if (const auto add = code_of(names::add_ops, clause.name)) {
      if (add_taken_) refuse("the add ALU is taken before", clause.name);
      add_taken_ = true;
      out_.add.op = static_cast<AddOp>(*add);
      operation(out_.add, clause, move || is_unary(out_.add.op), false);
    } else if (const auto mul = code_of(names::mul_ops, clause.name)) {
      if (out_.mul.op != MulOp::nop) refuse("the mul ALU is taken before", clause.name);
      add_taken_ = true;
      out_.mul.op = static_cast<MulOp>(*mul);
      operation(out_.mul, clause, move, true);
      if (std::ranges::count(clause.suffixes, "setf") != 0) {
        if (out_.add.op != AddOp::nop) refuse("only an idle add ALU leaves flags to", clause.name);
        out_.add.condition = Condition::always;
      }
    } else {
      refuse("unknown instruction", clause.name);
    }
  }

  template <typename Opcode>
  void operation(Operation<Opcode>& slot, const Clause& clause, bool unary, bool on_mul) {
    clause.expect_operands(unary ? 2 : 3, unary ? 2 : 3);
    slot.write = destination(clause.operands[0], on_mul);
    slot.condition = condition(clause, slot.write);
    source(clause.operands[1], slot.x, on_mul);
    source(clause.operands.back(), slot.y, on_mul);
  }

  Condition condition(const Clause& clause, std::uint8_t write) {
    std::optional<Condition> given;
    bool sets_flags = false;
    for (const Text suffix : clause.suffixes) {
      if (suffix == "setf") {
        sets_flags = out_.set_flags = true;
      } else if (const auto code = code_of(names::conditions, suffix)) {
        claim(given, static_cast<Condition>(*code), suffix);
      } else {
        refuse("unknown suffix", suffix);
      }
    }
    const bool unused = write == address::none && !sets_flags;
    return given.value_or(unused ? Condition::never : Condition::always);
  }

  std::uint8_t destination(Text text, bool on_mul) {
    const Text name = take(text, ".");
    const Register target = parse_register(names::writes, name);
    if (target.in_a != target.in_b) claim(swap_, target.in_b != on_mul, name);
    if (text.empty()) return target.address;
    const bool file_a = target.address < file_registers && target.in_a;
    const auto colour = code_of(names::colour_packs, text);
    const bool as_colour = colour && on_mul && (!file_a || text.ends_with("sf"));
    if (out_.pack != 0 || (!as_colour && !file_a)) refuse("cannot pack into", name);
    claim(pack_mul_, as_colour, text);
    out_.pack = as_colour ? *colour : suffix_code(names::packs, text);
    return target.address;
  }

  Text strip_rotation(Text text, bool on_mul) {
    const auto shift = std::min(text.find(">>"), text.find("<<"));
    if (shift == Text::npos) return text;
    if (!on_mul) refuse("only the mul ALU can rotate:", text);
    const Text count = trim(text.substr(shift + 2));
    unsigned upward = 0;
    if (count != "r5") {
      upward = parse_below(count, lanes);
      if (upward == 0) refuse("a rotation by nothing:", text);
      if (text[shift] == '<') upward = lanes - upward;
    }
    claim(rotation_, static_cast<std::uint8_t>(rotate_by_r5 + upward), text);
    return trim(text.substr(0, shift));
  }

  void source(Text operand, std::uint8_t& selector, bool on_mul) {
    Text text = strip_rotation(operand, on_mul);
    if (is_number(text)) {
      claim(immediate_, parse_word(text), text);
      selector = select_b;
      return;
    }
    const Text name = take(text, ".");
    const std::uint8_t unpack = text.empty() ? 0 : suffix_code(names::unpacks, text);
    if (const auto accumulator = code_of(names::accumulators, name)) {
      selector = *accumulator;
    } else {
      const Register from = parse_register(names::reads, name);
      selector = from.in_b ? select_b : select_a;
      if (from.in_a && from.in_b) {
        shared_reads_.push_back({from.address, &selector, name});
      } else {
        claim(from.in_a ? read_a_ : read_b_, from.address, name);
      }
    }
    if (selector == select_a) claim(unpack_a_, unpack, operand);
    if (selector == select_r4) claim(unpack_r4_, unpack, operand);
    if (unpack == 0) return;
    if (selector != select_a && selector != select_r4) refuse("cannot unpack", name);
    claim(pack_mul_, selector == select_r4, operand);
  }

  // What both spaces offer goes through whichever port the other operands have left.
  void route_shared_reads() {
    for (const SharedRead& read : shared_reads_) {
      const bool through_a = read_a_.value_or(read.address) == read.address;
      claim(through_a ? read_a_ : read_b_, read.address, read.name);
      *read.selector = through_a ? select_a : select_b;
    }
  }

  void set_small_immediate() {
    if (read_b_ || out_.signal != Signal::none) {
      throw InputError("a constant or rotation cannot join a signal or a read from file B");
    }
    out_.signal = Signal::small_immediate;
    const std::uint8_t last = rotation_.value_or(rotate_by_r5 - 1);
    for (out_.read_b = rotation_.value_or(0); out_.read_b <= last; ++out_.read_b) {
      if (!immediate_ || small_immediate_value(out_.read_b) == *immediate_) return;
    }
    throw InputError("no small immediate has this value here; load it with ldi");
  }

  void load_immediate(const Clause& clause) {
    clause.expect_operands(2, 3);
    out_.signal = Signal::load_immediate;
    out_.add.write = destination(clause.operands[0], false);
    out_.add.condition = condition(clause, out_.add.write);
    if (clause.operands.size() == 3) {
      out_.mul.write = destination(clause.operands[1], true);
      out_.mul.condition = condition(clause, out_.mul.write);
    }
    const Text value = clause.operands.back();
    if (clause.name != "ldi") {
      out_.load_kind = LoadKind::semaphore;
      out_.immediate = parse_below(value, 16) | (clause.name == "sacq" ? semaphore_decrement : 0);
    } else if (value.starts_with('[') && value.ends_with(']')) {
      load_lanes(value);
    } else {
      out_.immediate = parse_word(value);
    }
  }

  void load_lanes(Text list) {
    const std::vector<Text> items = split(list.substr(1, list.size() - 2), ",");
    if (items.size() != lanes) refuse("expected 16 values in", list);
    const bool is_signed = list.find('-') != Text::npos;
    out_.load_kind = is_signed ? LoadKind::signed_lanes : LoadKind::unsigned_lanes;
    for (unsigned lane = 0; lane < lanes; ++lane) {
      const std::uint32_t value = parse_word(items[lane]);
      if (value + (is_signed ? 2 : 0) > 3) refuse("more than two bits in", items[lane]);
      out_.immediate |= (value & 1) << lane | (value >> 1 & 1) << (lanes + lane);
    }
  }

  void branch(const Clause& clause) {
    clause.expect_operands(2, 3);
    out_.signal = Signal::branch;
    out_.relative = clause.name == "brr";
    for (const Text suffix : clause.suffixes) {
      const auto code = code_of(names::branch_conditions, suffix);
      if (!code) refuse("unknown branch condition", suffix);
      out_.branch_condition = *code;
    }
    out_.add.write = destination(clause.operands[0], false);
    for (Text target : std::span(clause.operands).subspan(1)) {
      if (target.starts_with("r:")) target.remove_prefix(2);
      if (const auto label = labels_.find(target); label != labels_.end()) {
        if (!out_.relative) refuse("code may load anywhere, so use brr to reach", target);
        out_.immediate = (label->second - index_ - 1 - branch_delay_slots) * instruction_bytes;
      } else if (is_number(target)) {
        out_.immediate = parse_word(target);
      } else if (target.starts_with("ra") && is_number(target.substr(2))) {
        out_.through_register = true;
        read_a_ = parse_below(target.substr(2), file_registers);
      } else {
        refuse("unknown label", target);
      }
    }
  }

  struct SharedRead {
    std::uint8_t address;
    std::uint8_t* selector;
    Text name;
  };

  const Labels& labels_;
  std::size_t index_;
  Instruction out_;
  bool add_taken_ = false;
  std::optional<bool> swap_, pack_mul_;
  std::optional<std::uint8_t> read_a_, read_b_, unpack_a_, unpack_r4_, rotation_;
  std::optional<std::uint32_t> immediate_;
  std::vector<SharedRead> shared_reads_;
};

}  // namespace

Code assemble(std::string_view source) {
  Labels labels;
  std::vector<std::pair<Text, std::size_t>> statements;
  std::size_t line_number = 0;
  try {
    while (!source.empty()) {
      ++line_number;
      Text line = take(source, "\n");
      line = take(line, "#");
      if (const auto end = line.find_first_of(": \t"); end != Text::npos && line[end] == ':') {
        // vc4asm puts the colon first.
        const Text label = end == 0 ? line.substr(1) : line.substr(0, end);
        if (!labels.emplace(label, statements.size()).second) refuse("a second label", label);
        line = end == 0 ? Text{} : trim(line.substr(end + 1));
      }
      if (!line.empty()) statements.emplace_back(line, line_number);
    }
    Code code;
    for (const auto& [line, number] : statements) {
      line_number = number;
      code.push_back(LineAssembler(labels, code.size()).assemble(line));
    }
    return code;
  } catch (const InputError& error) {
    throw InputError(fmt::format("line {}: {}", line_number, error.what()));
  }
}

}  // namespace aesbench::qpu
