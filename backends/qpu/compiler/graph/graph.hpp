// The compiler of our own kernels. A kernel traces straight-line code into a Graph, and schedule()
// turns that into instructions which keep both ALUs busy:
//
//   graph      what to compute: a node for each operation, and what must precede what
//   scheduler  which node to try next; it keeps the shortest of many attempts
//   timetable  the instructions of one attempt, so far
//   placement  whether a node fits the newest instruction
//   routing    how its operands get there: by an accumulator, a register file or a copy
//   encoding   numbers for the file registers, and then the machine's fields
//
// The order of the nodes steers the scheduler, and C++ may evaluate operands and arguments in any
// order. So only one operand of an expression may add nodes, and a first read() adds one.
// Otherwise the machine code would depend on the C++ compiler.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "qpu/compiler/register.hpp"

namespace aesbench::qpu {

// Broadcom allows four on each TMU, but no code known to run on boards keeps more than four on one
// and two on the other. Ours keep two on each.
inline constexpr unsigned lookups_in_flight = 4;

// Nodes go by their places in the graph.
inline constexpr int no_node = -1;

struct Node {
  enum class Kind : std::uint8_t {
    input,     // what `home` holds at the start
    alu,       // an operation on `sources`
    constant,  // a load of `number`
    receive,   // the oldest result of TMU `number`
  };
  // This node comes at least `distance` instructions after that one.
  struct Wait {
    int node;
    int distance;
  };

  Kind kind = Kind::alu;
  // Where both are set, either ALU will do.
  AddOp add_op = AddOp::nop;
  MulOp mul_op = MulOp::nop;
  // Without a second, `number` takes its place, as a small immediate.
  std::array<int, 2> sources = {no_node, no_node};
  std::optional<std::int32_t> number = {};
  std::uint8_t rotation = 0;  // its small-immediate code
  std::uint8_t unpack = 0;    // of the first source
  bool sets_flags = false;
  Register home = {};  // undecided for a temporary
  std::vector<Wait> waits = {};

  bool reads(int node) const { return sources[0] == node || sources[1] == node; }
  // For its first source.
  bool needs_file_a() const { return rotation != 0 || unpack != 0; }
};

class Graph;

// The result of a node. `^`, `&` and `+` add nodes, so the S-box circuit can be traced.
struct Value {
  Graph* graph = nullptr;
  int node = no_node;
};
using Values = std::vector<Value>;

class Graph {
 public:
  // The scheduler may use the registers of each file below `scratch` for temporaries, while they
  // hold nothing that the graph reads or assigns. The others last from one graph to the next.
  explicit Graph(unsigned scratch) : scratch_(scratch) {}
  Graph(const Graph&) = delete;

  const std::vector<Node>& nodes() const { return nodes_; }
  int size() const { return static_cast<int>(nodes_.size()); }
  unsigned scratch() const { return scratch_; }

  Value read(Register from);
  // What the register holds, plus a constant of any size.
  Value read_plus(Register from, std::uint32_t word);
  // Makes `to` the home of `value`. Whatever reads its old contents must already be in the graph.
  Value assign(Register to, Value value);
  Value constant(std::uint32_t word);
  // The next uniform, under a byte mask.
  Value masked_uniform(Value byte_mask);

  Value apply(AddOp op, Value x, Value y);
  Value apply(MulOp op, Value x, Value y);
  // `small` is from -16 to 15.
  Value apply(AddOp op, Value x, std::int32_t small);
  Value apply(MulOp op, Value x, std::int32_t small);
  // A shift or rotation of each word, by 0 to 31 bits.
  Value shift(AddOp op, Value x, int bits);

  // These three can go on whichever ALU is free.
  Value move(Value x);
  // The mask's bytes are all ones or all zeros.
  Value mask_bytes(Value x, Value mask);
  // No byte is non-zero in both.
  Value merge_bytes(Value x, Value y);

  // Moves the lanes of each quad round within it.
  Value rotate_quads(Value x, unsigned upward);
  Value rotate_quads_by_r5(Value x);
  Value byte_times_four(Value x, unsigned byte);
  // (x >> 16) & mask. The unpacker copies the sign, so the mask must lie in the low 16 bits.
  Value high_half(Value x, Value mask);
  Values reverse_bytes(Values words);
  Value setting_flags(Value x);

  // Lookups keep their order, and take the two TMUs in turn, from TMU0 in every graph.
  // Whatever else reads the addresses must already be in the graph.
  void request(Value addresses);
  // `distance` is the least number of instructions since the previous TMU access.
  Value receive(int distance = 1);
  // With none outstanding: the next is on TMU0, as the next graph's first will be.
  void restart_lookups() { requests_ = receipts_ = 0; }
  // Both, a few at a time. Each batch gets `distance` instructions to arrive.
  Values load(const Values& addresses, int distance = 1);

 private:
  Value add(Node node);
  Value on_either_alu(AddOp add_op, MulOp mul_op, Value x, Value y);
  bool has_home(Value value) const { return nodes_[value.node].home.bank != Bank::undecided; }
  void wait_for_readers(int writer, Register overwritten);
  // Puts `node` at the end of the sequence that `last` ends.
  void keep_in_order(int& last, int node, int distance);

  unsigned scratch_;
  std::vector<Node> nodes_;
  std::map<Register, int> contents_;  // the node whose result each register now holds
  int last_tmu_access_ = no_node, last_uniform_read_ = no_node;
  unsigned requests_ = 0, receipts_ = 0;
};

inline Value operator^(Value x, Value y) { return x.graph->apply(AddOp::bit_xor, x, y); }
inline Value operator&(Value x, Value y) { return x.graph->apply(AddOp::bit_and, x, y); }
inline Value operator+(Value x, Value y) { return x.graph->apply(AddOp::add, x, y); }

}  // namespace aesbench::qpu
