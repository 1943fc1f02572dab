#include "qpu/compiler/graph/encoding.hpp"

#include <algorithm>
#include <map>

namespace aesbench::qpu {
namespace {

// From the row that writes a value to the last that needs it.
struct Lifetime {
  int first, last;

  bool overlaps(const Lifetime& other) const { return first < other.last && other.first < last; }
};

// What the graph assigns to a register must still be there at the end.
Lifetime lifetime_of(const Timetable& table, const HeldValue& value) {
  const bool assigned = value.has_home && value.row != HeldValue::before_start;
  return {value.row, assigned ? table.now() + 1 : value.last_read};
}

bool number_file_registers(Timetable& table) {
  std::map<Register, std::vector<Lifetime>> booked;
  std::vector<HeldValue*> temporaries;
  for (HeldValue& value : table.values) {
    if (value.has_home) {
      booked[value.where].push_back(lifetime_of(table, value));
    } else if (value.where.in_file()) {
      temporaries.push_back(&value);
    }
  }
  std::ranges::stable_sort(temporaries, {}, &HeldValue::row);
  for (HeldValue* value : temporaries) {
    const Lifetime wanted = lifetime_of(table, *value);
    const auto in_the_way = [&](const Lifetime& other) { return other.overlaps(wanted); };
    while (std::ranges::any_of(booked[value->where], in_the_way)) {
      if (++value->where.index == table.graph->scratch()) return false;
    }
    booked[value->where].push_back(wanted);
  }
  return true;
}

// A copy has no node of its own. It is a move, on either ALU.
const Node& node_that_computes(const Timetable& table, int value) {
  static const Node copy{.add_op = AddOp::bit_or, .mul_op = MulOp::v8min};
  return value < table.graph->size() ? table.node(value) : copy;
}

std::uint8_t selector_of(const Timetable& table, int operand) {
  if (operand == no_node) return select_b;  // the small immediate
  const Register where = table.values[operand].where;
  if (where.bank == Bank::accumulator) return where.index;
  return where.bank == Bank::a ? select_a : select_b;
}

template <typename Opcode>
Operation<Opcode> operation_for(const Timetable& table, int value, Opcode op) {
  const HeldValue& held = table.values[value];
  Operation<Opcode> operation{.op = op, .condition = Condition::always, .write = held.where.index};
  if (held.where.bank == Bank::accumulator) operation.write += address::r0;
  if (op == Opcode::nop) return operation;  // a load has no operands
  operation.x = selector_of(table, held.operands[0]);
  operation.y = selector_of(table, held.operands[1]);
  return operation;
}

// Unless they are swapped, the add ALU writes to space A and the mul ALU to B.
void encode_operations(const Timetable& table, const Row& row, Instruction& out) {
  if (row.on_add != no_node) {
    const Node& node = node_that_computes(table, row.on_add);
    out.add = operation_for(table, row.on_add, node.add_op);
    out.swap |= write_space(table.values[row.on_add].where) == Bank::b;
    out.set_flags |= node.sets_flags;
  }
  if (row.on_mul != no_node) {
    const Node& node = node_that_computes(table, row.on_mul);
    out.mul = operation_for(table, row.on_mul, node.mul_op);
    out.swap |= write_space(table.values[row.on_mul].where) == Bank::a;
    out.set_flags |= node.sets_flags;
  }
}

void encode_ports(const Timetable& table, const Row& row, Instruction& out) {
  if (row.through_a != no_node) out.read_a = table.values[row.through_a].where.index;
  if (row.through_b != no_node) out.read_b = table.values[row.through_b].where.index;
  out.unpack = row.unpack;
}

void encode_signal(const Timetable& table, const Row& row, Instruction& out) {
  if (row.loads_constant) {
    out.signal = Signal::load_immediate;
    out.immediate = table.node(row.on_add).number.value_or(0);
  } else if (row.rotation != 0) {
    out.signal = Signal::small_immediate;
    out.read_b = row.rotation;
  } else if (row.small_number) {
    out.signal = Signal::small_immediate;
    out.read_b = small_integer_code(*row.small_number);
  } else if (row.received != no_node) {
    out.signal = table.node(row.received).number == 0 ? Signal::load_tmu0 : Signal::load_tmu1;
  }
}

}  // namespace

std::optional<Instructions> instructions_of(Timetable table) {
  if (!number_file_registers(table)) return std::nullopt;
  Instructions code;
  for (const Row& row : table.rows) {
    Instruction& out = code.emplace_back();
    encode_operations(table, row, out);
    encode_ports(table, row, out);
    encode_signal(table, row, out);
  }
  return code;
}

}  // namespace aesbench::qpu
