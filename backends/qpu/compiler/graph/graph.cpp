#include "qpu/compiler/graph/graph.hpp"

#include <algorithm>

namespace aesbench::qpu {

Value Graph::add(Node node) {
  nodes_.push_back(std::move(node));
  return {this, size() - 1};
}

void Graph::keep_in_order(int& last, int node, int distance) {
  if (last != no_node) nodes_[node].waits.push_back({last, distance});
  last = node;
}

Value Graph::read(Register from) {
  if (!contents_.contains(from)) {
    contents_[from] = add({.kind = Node::Kind::input, .home = from}).node;
  }
  return {this, contents_[from]};
}

Value Graph::read_plus(Register from, std::uint32_t word) {
  const Value addend = constant(word);
  return read(from) + addend;
}

// An instruction reads before it writes, so the writer may share one with the last reader.
void Graph::wait_for_readers(int writer, Register overwritten) {
  const auto old = contents_.find(overwritten);
  if (old == contents_.end()) return;
  for (int reader = 0; reader < size(); ++reader) {
    const Node& node = nodes_[reader];
    const bool rotates_by_it = overwritten == r5 && node.rotation == rotate_by_r5;
    if (reader != writer && (node.reads(old->second) || rotates_by_it)) {
      nodes_[writer].waits.push_back({reader, 0});
    }
  }
}

Value Graph::assign(Register to, Value value) {
  if (has_home(value)) value = move(value);
  nodes_[value.node].home = to;
  wait_for_readers(value.node, to);
  contents_[to] = value.node;
  return value;
}

Value Graph::constant(std::uint32_t word) {
  return add({.kind = Node::Kind::constant, .number = static_cast<std::int32_t>(word)});
}

Value Graph::masked_uniform(Value byte_mask) {
  const Value word = add({.kind = Node::Kind::input, .home = ra(address::uniform)});
  const Value masked = mask_bytes(word, byte_mask);
  keep_in_order(last_uniform_read_, masked.node, 1);
  return masked;
}

Value Graph::on_either_alu(AddOp add_op, MulOp mul_op, Value x, Value y) {
  return add({.add_op = add_op, .mul_op = mul_op, .sources = {x.node, y.node}});
}

Value Graph::apply(AddOp op, Value x, Value y) {
  return add({.add_op = op, .sources = {x.node, y.node}});
}

Value Graph::apply(MulOp op, Value x, Value y) {
  return add({.mul_op = op, .sources = {x.node, y.node}});
}

Value Graph::apply(AddOp op, Value x, std::int32_t small) {
  return add({.add_op = op, .sources = {x.node, no_node}, .number = small});
}

Value Graph::apply(MulOp op, Value x, std::int32_t small) {
  return add({.mul_op = op, .sources = {x.node, no_node}, .number = small});
}

// Only a count's low five bits matter, so -16 to -1 stand for 16 to 31.
Value Graph::shift(AddOp op, Value x, int bits) {
  return apply(op, x, bits < 16 ? bits : bits - 32);
}

Value Graph::move(Value x) { return on_either_alu(AddOp::bit_or, MulOp::v8min, x, x); }

Value Graph::mask_bytes(Value x, Value mask) {
  return on_either_alu(AddOp::bit_and, MulOp::v8min, x, mask);
}

Value Graph::merge_bytes(Value x, Value y) {
  return on_either_alu(AddOp::bit_or, MulOp::v8max, x, y);
}

Value Graph::rotate_quads(Value x, unsigned upward) {
  return add({.mul_op = MulOp::v8min,
              .sources = {x.node, x.node},
              .rotation = static_cast<std::uint8_t>(rotate_by_r5 + upward)});
}

// It must not follow directly on the write to r5.
Value Graph::rotate_quads_by_r5(Value x) {
  const Value rotated = rotate_quads(x, 0);
  nodes_[rotated.node].waits.push_back({contents_.at(r5), 2});
  return rotated;
}

Value Graph::byte_times_four(Value x, unsigned byte) {
  const Value offset = apply(MulOp::mul24, x, 4);
  nodes_[offset.node].unpack = unpack_byte0 + byte;
  return offset;
}

Value Graph::high_half(Value x, Value mask) {
  const Value masked = x & mask;
  nodes_[masked.node].unpack = unpack_high_half;
  return masked;
}

Values Graph::reverse_bytes(Values words) {
  const Value even = constant(0x00ff00ff), odd = constant(0xff00ff00);
  for (Value& word : words) {
    const Value from_odd = shift(AddOp::ror, mask_bytes(word, odd), 24);
    const Value from_even = shift(AddOp::ror, mask_bytes(word, even), 8);
    word = merge_bytes(from_odd, from_even);
  }
  return words;
}

Value Graph::setting_flags(Value x) {
  nodes_[x.node].sets_flags = true;
  return x;
}

void Graph::request(Value addresses) {
  // What goes straight to a TMU cannot be read back.
  const bool has_readers =
      std::ranges::any_of(nodes_, [&](const Node& node) { return node.reads(addresses.node); });
  if (has_readers || has_home(addresses)) addresses = move(addresses);
  const std::uint8_t tmu = requests_++ % 2 == 0 ? address::tmu0 : address::tmu1;
  nodes_[addresses.node].home = {Bank::peripheral, tmu};
  keep_in_order(last_tmu_access_, addresses.node, 1);
}

Value Graph::receive(int distance) {
  const Value result = add({.kind = Node::Kind::receive, .number = receipts_++ % 2});
  keep_in_order(last_tmu_access_, result.node, distance);
  return assign(r4, result);
}

Values Graph::load(const Values& addresses, int distance) {
  Values words;
  for (std::size_t first = 0; first < addresses.size(); first += lookups_in_flight) {
    const std::size_t end = std::min<std::size_t>(first + lookups_in_flight, addresses.size());
    for (std::size_t i = first; i < end; ++i) request(addresses[i]);
    for (std::size_t i = first; i < end; ++i) {
      words.push_back(move(receive(i == first ? distance : 1)));
    }
  }
  return words;
}

}  // namespace aesbench::qpu
