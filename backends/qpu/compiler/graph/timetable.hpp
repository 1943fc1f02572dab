// One attempt at a schedule, so far: a row for each instruction, and where each value is kept.
//
// An instruction has an add ALU and a mul ALU. It reads at most one register through the port of
// file A and one through that of file B, and its two results cannot go to the same file. The
// accumulators need no port.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "qpu/compiler/graph/graph.hpp"

namespace aesbench::qpu {

enum class Alu : std::uint8_t { add, mul };

// For each node, the nodes that read it.
using Readers = std::vector<std::vector<int>>;

// A node's result, or a copy of one.
struct HeldValue {
  // In place of a row. An input is old enough for the first row to read.
  static constexpr int unplaced = -9, before_start = -2;

  int row = unplaced;  // that computes it
  int last_read = unplaced;
  int reads_left = 0;
  // A temporary gets its bank when it is first read, and its number in a file at the very end.
  Register where = {};
  bool has_home = false;
  // The values that it is computed from: its node's sources, or copies of them.
  std::array<int, 2> operands = {no_node, no_node};
};

// One instruction. Its numbers are those of values.
struct Row {
  int on_add = no_node, on_mul = no_node;
  int through_a = no_node, through_b = no_node;
  int received = no_node;  // from a TMU
  bool loads_constant = false;
  std::optional<std::int32_t> small_number = {};
  std::uint8_t rotation = 0;
  std::uint8_t unpack = 0;  // of what port A reads
  // The accumulators whose values must last into the next instruction.
  std::array<bool, general_accumulators> keeps = {};

  int& result_of(Alu alu) { return alu == Alu::add ? on_add : on_mul; }
  // It takes the place of port B, and of any signal.
  bool uses_immediate() const { return small_number || rotation != 0; }
  // Claims the port that `where` needs, if any. False if that is busy with something else.
  bool claim_port(int value, Register where, std::uint8_t wanted_unpack);
};

// The scheduler copies it to try a choice out.
struct Timetable {
  Timetable(const Graph& source, const Readers& readers_of_nodes);

  // The row that is being filled.
  int now() const { return static_cast<int>(rows.size()) - 1; }
  const Node& node(int number) const { return graph->nodes()[number]; }
  bool placed(int number) const { return values[number].row != HeldValue::unplaced; }
  // Whether the row's other result leaves `alu` free to write there.
  bool may_write(int row, Alu alu, Register where) const;
  bool accumulator_in_use(unsigned index) const;

  const Graph* graph;
  const Readers* readers;
  std::vector<HeldValue> values;  // one for each node, and then the copies
  std::vector<Row> rows;
  std::array<int, general_accumulators> in_accumulators;  // the last value that each was given
};

// The address space, A or B, that a write must go through. Undecided if either will do.
Bank write_space(Register where);

}  // namespace aesbench::qpu
