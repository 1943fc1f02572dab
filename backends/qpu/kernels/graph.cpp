#include "qpu/kernels/graph.hpp"

#include <algorithm>

namespace aesbench::qpu {

Value Graph::add(Node node) {
  nodes_.push_back(std::move(node));
  return {this, static_cast<int>(nodes_.size()) - 1};
}

void Graph::follow(int& previous, int node, int distance) {
  if (previous >= 0) nodes_[node].waits.push_back({previous, distance});
  previous = node;
}

Value Graph::read(Register from) {
  if (!contents_.contains(from))
    contents_[from] = add({.kind = Node::Kind::input, .home = from}).node;
  return {this, contents_[from]};
}

Value Graph::assign(Register to, Value value) {
  if (nodes_[value.node].home.bank != Bank::undecided) value = move(value);
  nodes_[value.node].home = to;
  if (const auto old = contents_.find(to); old != contents_.end()) {
    for (int user = 0; user < static_cast<int>(nodes_.size()); ++user) {
      const Node& node = nodes_[user];
      const bool uses_old = std::ranges::count(node.sources, old->second) != 0 ||
                            (to == r5 && node.rotation == rotate_by_r5);
      if (uses_old && user != value.node) nodes_[value.node].waits.push_back({user, 0});
    }
  }
  contents_[to] = value.node;
  return value;
}

Value Graph::constant(std::uint32_t word) {
  return add({.kind = Node::Kind::constant, .number = static_cast<std::int32_t>(word)});
}

Value Graph::masked_uniform(Value byte_mask) {
  const Value word = add({.kind = Node::Kind::input, .home = ra(address::uniform)});
  const Value masked = mask_bytes(word, byte_mask);
  follow(last_uniform_read_, masked.node, 1);
  return masked;
}

Value Graph::either(AddOp add_op, MulOp mul_op, Value x, Value y) {
  return add({.add_op = add_op, .mul_op = mul_op, .sources = {x.node, y.node}});
}

Value Graph::apply(AddOp op, Value x, Value y) { return either(op, MulOp::nop, x, y); }
Value Graph::apply(MulOp op, Value x, Value y) { return either(AddOp::nop, op, x, y); }

Value Graph::apply(AddOp op, Value x, std::int32_t small) {
  return add({.add_op = op, .sources = {x.node, -1}, .number = small});
}

Value Graph::apply(MulOp op, Value x, std::int32_t small) {
  return add({.mul_op = op, .sources = {x.node, -1}, .number = small});
}

Value Graph::rotate_quads(Value x, unsigned upward) {
  return add({.mul_op = MulOp::v8min,
              .sources = {x.node, x.node},
              .rotation = static_cast<std::uint8_t>(rotate_by_r5 + upward)});
}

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

Value Graph::setting_flags(Value x) {
  nodes_[x.node].sets_flags = true;
  return x;
}

void Graph::request(Value addresses) {
  if (nodes_[addresses.node].home.bank != Bank::undecided) addresses = move(addresses);
  nodes_[addresses.node].home = {Bank::peripheral,
                                 requests_++ % 2 == 0 ? address::tmu0 : address::tmu1};
  follow(last_tmu_access_, addresses.node, 1);
}

Value Graph::receive(int distance) {
  const Value result = add({.kind = Node::Kind::receive, .number = receipts_++ % 2});
  follow(last_tmu_access_, result.node, distance);
  return assign(r4, result);
}

}  // namespace aesbench::qpu
