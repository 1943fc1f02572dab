#include "qpu/compiler/graph/placement.hpp"

#include <algorithm>

#include "qpu/compiler/graph/routing.hpp"

namespace aesbench::qpu {
namespace {

bool lies_back(const Timetable& table, int node, int distance) {
  return table.placed(node) && table.values[node].row + distance <= table.now();
}

// An instruction has one signal, and an immediate counts as one.
bool add_receive(Row& row, int node) {
  if (row.received != no_node || row.uses_immediate()) return false;
  row.received = node;
  return true;
}

// A load takes a whole instruction.
bool add_constant(Row& row, int node) {
  if (row.on_add != no_node || row.on_mul != no_node || row.received != no_node) return false;
  row.on_add = node;
  row.loads_constant = true;
  return true;
}

// Both ALUs share one field for a small number or a rotation. A rotation's code also reads as a
// number, so the two can meet in it by luck.
bool claim_immediate(Row& row, const Node& node) {
  if (node.number) {
    if (row.small_number && row.small_number != node.number) return false;
    row.small_number = node.number;
  }
  if (node.rotation != 0) row.rotation = node.rotation;
  if (row.uses_immediate() && (row.through_b != no_node || row.received != no_node)) return false;
  if (row.rotation == 0 || !row.small_number) return true;
  return small_immediate_value(row.rotation) == static_cast<std::uint32_t>(*row.small_number);
}

bool add_operation(Timetable& table, Row& row, int node, Alu alu) {
  if (row.result_of(alu) != no_node) return false;
  if (!table.may_write(table.now(), alu, table.node(node).home)) return false;
  if (!claim_immediate(row, table.node(node))) return false;
  // Last, since it changes the table when it succeeds.
  if (!route_operands(table, node, row)) return false;
  row.result_of(alu) = node;
  return true;
}

void take_other_file(HeldValue& value, const HeldValue& partner) {
  const Bank taken = write_space(partner.where);
  if (value.where.bank != Bank::undecided || taken == Bank::undecided) return;
  value.where = {taken == Bank::a ? Bank::b : Bank::a};
}

// A result that nobody has read for some time will hardly get an accumulator. If its row's other
// result has one file, it takes the other, so that routing can plan round it and copy it.
void settle_unread_results(Timetable& table) {
  constexpr int youngest = 7, oldest = 24;  // in instructions
  for (int row = std::max(0, table.now() - oldest); row <= table.now() - youngest; ++row) {
    const int sum = table.rows[row].on_add, product = table.rows[row].on_mul;
    if (sum == no_node || product == no_node) continue;
    take_other_file(table.values[sum], table.values[product]);
    take_other_file(table.values[product], table.values[sum]);
  }
}

}  // namespace

bool is_ready(const Timetable& table, int node) {
  for (const int source : table.node(node).sources) {
    if (source != no_node && !lies_back(table, source, 1)) return false;
  }
  return std::ranges::all_of(table.node(node).waits, [&](const Node::Wait& wait) {
    return lies_back(table, wait.node, wait.distance);
  });
}

bool place(Timetable& table, int node, Alu alu) {
  Row row = table.rows.back();
  if (row.loads_constant) return false;
  bool fits = false;
  if (table.node(node).kind == Node::Kind::receive) {
    fits = add_receive(row, node);
  } else if (table.node(node).kind == Node::Kind::constant) {
    fits = add_constant(row, node);
  } else {
    fits = add_operation(table, row, node, alu);
  }
  if (!fits) return false;
  table.rows.back() = row;
  table.values[node].row = table.now();
  return true;
}

void start_next_instruction(Timetable& table) {
  for (unsigned index = 0; index < general_accumulators; ++index) {
    if (table.accumulator_in_use(index)) table.rows.back().keeps[index] = true;
  }
  settle_unread_results(table);
  table.rows.emplace_back();
}

}  // namespace aesbench::qpu
