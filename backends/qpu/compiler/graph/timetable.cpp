#include "qpu/compiler/graph/timetable.hpp"

namespace aesbench::qpu {

bool Row::claim_port(int value, Register where, std::uint8_t wanted_unpack) {
  if (where.bank == Bank::a) {
    if (through_a != no_node && (through_a != value || unpack != wanted_unpack)) return false;
    through_a = value;
    unpack = wanted_unpack;
  } else if (where.bank == Bank::b) {
    if ((through_b != no_node && through_b != value) || uses_immediate()) return false;
    through_b = value;
  }
  return true;
}

Timetable::Timetable(const Graph& source, const Readers& readers_of_nodes)
    : graph(&source), readers(&readers_of_nodes), values(source.size()), rows(1) {
  in_accumulators.fill(no_node);
  for (int number = 0; number < source.size(); ++number) {
    HeldValue& value = values[number];
    if (node(number).kind == Node::Kind::input) value.row = HeldValue::before_start;
    value.reads_left = static_cast<int>(readers_of_nodes[number].size());
    value.where = node(number).home;
    value.has_home = value.where.bank != Bank::undecided;
  }
}

bool Timetable::may_write(int row, Alu alu, Register where) const {
  const int partner = alu == Alu::add ? rows[row].on_mul : rows[row].on_add;
  if (partner == no_node || write_space(where) == Bank::undecided) return true;
  return write_space(where) != write_space(values[partner].where);
}

bool Timetable::accumulator_in_use(unsigned index) const {
  const int value = in_accumulators[index];
  return value != no_node && values[value].reads_left > 0;
}

Bank write_space(Register where) {
  if (where == r5) return Bank::a;  // so that each quad keeps its own value
  return where.in_file() ? where.bank : Bank::undecided;
}

}  // namespace aesbench::qpu
