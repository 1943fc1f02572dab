// A graph's nodes, placed in instructions so far: the rules of ports, banks and ALUs.
//
// A temporary gets its bank only when it is first read, since that is when the ports' needs are
// known. An operand that is stuck in the wrong bank is copied by an earlier, half-empty
// instruction.
#pragma once

#include <optional>
#include <vector>

#include "qpu/kernels/graph.hpp"

namespace aesbench::qpu {

enum class Alu : std::uint8_t { add, mul };

class Timetable {
 public:
  // For each node, the nodes that read it.
  using Readers = std::vector<std::vector<int>>;

  Timetable(const Graph& graph, const Readers& readers);

  int now() const { return static_cast<int>(rows_.size()) - 1; }
  bool placed(int node) const { return values_[node].row != unplaced; }
  bool ready(int node) const;
  // Puts the node in the current instruction, if it fits.
  bool place(int node, Alu alu);
  void next_instruction();

  // Numbers the file registers. Empty if they run out.
  std::optional<std::vector<Instruction>> instructions() const;

 private:
  static constexpr int unplaced = -9, before_start = -2, none = -1;

  // A node's result, or a copy of one.
  struct Held {
    int row = unplaced;
    int last_read = unplaced;
    int reads_left = 0;
    Register where = {};
    bool fixed = false;
    std::array<int, 2> operands = {none, none};
  };

  struct Row {
    std::array<int, 2> results = {none, none};  // by alu
    std::array<int, 2> ports = {none, none};    // what A and B read
    int receive = none;
    std::optional<std::int32_t> number = {};
    std::uint8_t rotation = 0;
    std::uint8_t unpack = 0;
    std::uint8_t kept = 0;  // bit n: accumulator n must survive into the next instruction

    bool uses_immediate() const { return number || rotation != 0; }
  };

  // One way to bring an operand to the current instruction.
  struct Route {
    int cost = 0;
    Register where = {};
    int copy_row = none;
    Alu copy_alu = Alu::mul;
  };

  static bool read_through_port(Row& row, int value, Register where, std::uint8_t unpack);
  bool readable(int written, Register where, int row) const;
  bool may_write(int row, Alu alu, Register where) const;
  bool accumulator_free(int index, int from_row) const;
  int clashes(int value, Bank bank) const;
  Alu alu_of(int value) const;
  void add_direct_routes(int value, std::vector<Route>& routes) const;
  void add_copy_routes(int value, std::vector<Route>& routes) const;
  std::vector<Route> routes_for(const Node& node, int value) const;
  int follow_route(int value, const Route& route);
  bool route_operands(int node, Row& row);
  bool number_registers(std::vector<Held>& values) const;
  Instruction encode_row(const Row& row, const std::vector<Held>& values) const;

  const std::vector<Node>* nodes_;
  const Readers* readers_;
  unsigned scratch_;
  std::vector<Held> values_;
  std::vector<Row> rows_;
  std::array<int, 4> accumulators_ = {none, none, none, none};
};

}  // namespace aesbench::qpu
