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

// The unpacker copies the sign, so the mask must lie in the low 16 bits.
Value Graph::high_half(Value x, Value mask) {
  const Value masked = x & mask;
  nodes_[masked.node].unpack = unpack_high_half;
  return masked;
}

Values Graph::reverse_bytes(Values words) {
  const Value even = constant(0x00ff00ff), odd = constant(0xff00ff00);
  for (Value& word : words) {
    const Value low = rotate_bits_right(mask_bytes(word, odd), 24);
    const Value high = rotate_bits_right(mask_bytes(word, even), 8);
    word = merge_bytes(low, high);
  }
  return words;
}

Value Graph::setting_flags(Value x) {
  nodes_[x.node].sets_flags = true;
  return x;
}

void Graph::request(Value addresses) {
  // What goes straight to a TMU cannot be read back.
  const bool has_readers = std::ranges::any_of(nodes_, [&](const Node& node) {
    return std::ranges::count(node.sources, addresses.node) != 0;
  });
  if (has_readers || nodes_[addresses.node].home.bank != Bank::undecided)
    addresses = move(addresses);
  nodes_[addresses.node].home = {Bank::peripheral,
                                 requests_++ % 2 == 0 ? address::tmu0 : address::tmu1};
  follow(last_tmu_access_, addresses.node, 1);
}

Value Graph::receive(int distance) {
  const Value result = add({.kind = Node::Kind::receive, .number = receipts_++ % 2});
  follow(last_tmu_access_, result.node, distance);
  return assign(r4, result);
}

Values Graph::load(const Values& addresses, int distance) {
  Values words;
  for (std::size_t first = 0; first < addresses.size(); first += lookups_in_flight) {
    const std::size_t end = std::min<std::size_t>(first + lookups_in_flight, addresses.size());
    for (std::size_t i = first; i < end; ++i) request(addresses[i]);
    for (std::size_t i = first; i < end; ++i)
      words.push_back(move(receive(i == first ? distance : 1)));
  }
  return words;
}

}  // namespace aesbench::qpu
