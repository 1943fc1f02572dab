// Straight-line code as a data-flow graph, for the scheduler to pack into instructions.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "qpu/isa/instruction.hpp"

namespace aesbench::qpu {

enum class Bank : std::uint8_t { undecided, a, b, accumulator, peripheral };

struct Register {
  Bank bank = Bank::undecided;
  std::uint8_t index = 0;  // a peripheral's address

  bool in_file() const { return bank == Bank::a || bank == Bank::b; }
  std::string name() const { return (bank == Bank::a ? "ra" : "rb") + std::to_string(index); }
  bool operator==(const Register&) const = default;
  bool operator<(const Register& other) const {
    return bank != other.bank ? bank < other.bank : index < other.index;
  }
};

constexpr Register ra(unsigned index) { return {Bank::a, static_cast<std::uint8_t>(index)}; }
constexpr Register rb(unsigned index) { return {Bank::b, static_cast<std::uint8_t>(index)}; }
inline constexpr Register r4{Bank::accumulator, select_r4}, r5{Bank::accumulator, select_r5};

// Broadcom allows four on each TMU, but no code known to run on boards keeps more than four on one
// and two on the other. Ours keep two on each.
inline constexpr unsigned lookups_in_flight = 4;

class Graph;

// The result of a node. `^` and `&` add nodes, so the S-box circuit can be traced.
struct Value {
  Graph* graph = nullptr;
  int node = -1;
};
using Values = std::vector<Value>;

struct Node {
  enum class Kind : std::uint8_t { input, alu, constant, receive };
  struct Wait {
    int node;
    int distance;
  };

  Kind kind = Kind::alu;
  // Where both are set, either ALU will do.
  AddOp add_op = AddOp::nop;
  MulOp mul_op = MulOp::nop;
  std::array<int, 2> sources = {-1, -1};  // -1 stands for `number`
  std::optional<std::int32_t> number = {};
  std::uint8_t rotation = 0;  // its small-immediate code
  std::uint8_t unpack = 0;
  bool sets_flags = false;
  Register home = {};  // undecided for a temporary
  std::vector<Wait> waits = {};

  bool needs_file_a() const { return rotation != 0 || unpack != 0; }
};

class Graph {
 public:
  // The scheduler may use the registers of each file below `scratch` for temporaries, while they
  // hold nothing that the graph reads or assigns. The others last from one graph to the next.
  explicit Graph(unsigned scratch) : scratch_(scratch) {}
  Graph(const Graph&) = delete;

  const std::vector<Node>& nodes() const { return nodes_; }
  unsigned scratch() const { return scratch_; }

  Value read(Register from);
  // Makes `to` the home of `value`. Whatever reads its old contents must already be in the graph.
  Value assign(Register to, Value value);
  Value constant(std::uint32_t word);
  // The next uniform, under a byte mask.
  Value masked_uniform(Value byte_mask);

  Value apply(AddOp op, Value x, Value y);
  Value apply(AddOp op, Value x, std::int32_t small);
  Value apply(MulOp op, Value x, Value y);
  Value apply(MulOp op, Value x, std::int32_t small);
  Value move(Value x) { return either(AddOp::bit_or, MulOp::v8min, x, x); }
  // The mask's bytes are all ones or all zeros.
  Value mask_bytes(Value x, Value mask) { return either(AddOp::bit_and, MulOp::v8min, x, mask); }
  // No byte is non-zero in both.
  Value merge_bytes(Value x, Value y) { return either(AddOp::bit_or, MulOp::v8max, x, y); }
  Value rotate_bits_right(Value x, int count) {
    return apply(AddOp::ror, x, (count + 16) % 32 - 16);
  }
  Value rotate_quads(Value x, unsigned upward);
  Value rotate_quads_by_r5(Value x);
  Value byte_times_four(Value x, unsigned byte);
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
  Value either(AddOp add_op, MulOp mul_op, Value x, Value y);
  void follow(int& previous, int node, int distance);

  unsigned scratch_;
  std::vector<Node> nodes_;
  std::map<Register, int> contents_;
  int last_tmu_access_ = -1, last_uniform_read_ = -1;
  unsigned requests_ = 0, receipts_ = 0;
};

inline Value operator^(Value x, Value y) { return x.graph->apply(AddOp::bit_xor, x, y); }
inline Value operator&(Value x, Value y) { return x.graph->apply(AddOp::bit_and, x, y); }
inline Value operator+(Value x, Value y) { return x.graph->apply(AddOp::add, x, y); }

}  // namespace aesbench::qpu
