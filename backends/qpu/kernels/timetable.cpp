#include "qpu/kernels/timetable.hpp"

#include <algorithm>

namespace aesbench::qpu {
namespace {

constexpr int side(Alu alu) { return static_cast<int>(alu); }
constexpr Register file(Bank bank) { return {bank, 0}; }
constexpr Register accumulator(int index) {
  return {Bank::accumulator, static_cast<std::uint8_t>(index)};
}

// The address space that a write must go through, if only one will do.
Bank write_space(Register where) {
  if (where == r5) return Bank::a;  // so that each quad keeps its own value
  return where.in_file() ? where.bank : Bank::undecided;
}

}  // namespace

Timetable::Timetable(const Graph& graph, const Readers& readers)
    : nodes_(&graph.nodes()),
      readers_(&readers),
      scratch_(graph.scratch()),
      values_(nodes_->size()),
      rows_(1) {
  const std::vector<Node>& nodes = *nodes_;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    values_[i] = {.row = nodes[i].kind == Node::Kind::input ? before_start : unplaced,
                  .reads_left = static_cast<int>(readers[i].size()),
                  .where = nodes[i].home,
                  .fixed = nodes[i].home.bank != Bank::undecided};
  }
}

bool Timetable::ready(int node) const {
  const auto passed = [&](int other, int distance) {
    return other == none || (placed(other) && values_[other].row + distance <= now());
  };
  const Node& wanted = (*nodes_)[node];
  return passed(wanted.sources[0], 1) && passed(wanted.sources[1], 1) &&
         std::ranges::all_of(wanted.waits,
                             [&](auto wait) { return passed(wait.node, wait.distance); });
}

bool Timetable::read_through_port(Row& row, int value, Register where, std::uint8_t unpack) {
  if (!where.in_file()) return true;
  const bool in_a = where.bank == Bank::a;
  int& port = row.ports[in_a ? 0 : 1];
  if (port != none && (port != value || (in_a && row.unpack != unpack))) return false;
  if (!in_a && row.uses_immediate()) return false;
  port = value;
  if (in_a) row.unpack = unpack;
  return true;
}

bool Timetable::readable(int written, Register where, int row) const {
  return written + (where.in_file() ? 2 : 1) <= row;
}

bool Timetable::may_write(int row, Alu alu, Register where) const {
  const int partner = rows_[row].results[1 - side(alu)];
  return partner == none || write_space(where) == Bank::undecided ||
         write_space(where) != write_space(values_[partner].where);
}

bool Timetable::accumulator_free(int index, int from_row) const {
  return std::none_of(rows_.begin() + from_row, rows_.end(),
                      [&](const Row& row) { return (row.kept >> index & 1) != 0; });
}

Alu Timetable::alu_of(int value) const {
  return rows_[values_[value].row].results[0] == value ? Alu::add : Alu::mul;
}

// How many of the value's readers would need a copy if it lived in `bank`.
int Timetable::clashes(int value, Bank bank) const {
  int count = 0;
  for (const int reader : (*readers_)[value]) {
    const Node& node = (*nodes_)[reader];
    const int other = node.sources[node.sources[0] == value ? 1 : 0];
    if (node.unpack != 0 && node.sources[0] != value) {
      count += bank == Bank::a ? 1 : 0;
    } else if (other == none || node.needs_file_a()) {
      count += bank == Bank::b ? 1 : 0;
    } else {
      count += values_[other].where.bank == bank ? 1 : 0;
    }
  }
  return count;
}

void Timetable::add_direct_routes(int value, std::vector<Route>& routes) const {
  const Held& held = values_[value];
  if (held.where.bank != Bank::undecided) {
    if (readable(held.row, held.where, now())) routes.push_back({0, held.where});
    return;
  }
  for (const Bank bank : {Bank::a, Bank::b}) {
    if (readable(held.row, file(bank), now()) && may_write(held.row, alu_of(value), file(bank))) {
      routes.push_back({3 + 2 * clashes(value, bank), file(bank)});
    }
  }
  const auto occupied = std::ranges::count_if(
      accumulators_, [&](int other) { return other != none && values_[other].reads_left > 0; });
  // One accumulator stays clear of lasting values, or copies would have no way through.
  if (held.reads_left > 1 && occupied >= 3) return;
  for (int index = 0; index < 4; ++index) {
    if (!accumulator_free(index, held.row)) continue;
    routes.push_back({held.reads_left == 1 ? 0 : 6 + 2 * held.reads_left, accumulator(index)});
  }
}

void Timetable::add_copy_routes(int value, std::vector<Route>& routes) const {
  constexpr int reach = 16;
  const Held& held = values_[value];
  const bool is_uniform = held.where.index >= file_registers;
  if (held.where.bank == Bank::undecided || is_uniform) return;
  std::vector<Register> targets = {accumulator(3), accumulator(2), accumulator(1),
                                   accumulator(0), file(Bank::a),  file(Bank::b)};
  for (int row = now() - 1; row >= std::max(0, now() - reach); --row) {
    Row trial = rows_[row];
    const Alu alu = trial.results[side(Alu::mul)] == none ? Alu::mul : Alu::add;
    const int other = trial.results[1 - side(alu)];
    const bool loads_constant = other != none && other < static_cast<int>(nodes_->size()) &&
                                (*nodes_)[other].kind == Node::Kind::constant;
    if (trial.results[side(alu)] != none || loads_constant ||
        !readable(held.row, held.where, row) || !read_through_port(trial, value, held.where, 0)) {
      continue;
    }
    std::erase_if(targets, [&](Register target) {
      if (!readable(row, target, now()) || !may_write(row, alu, target)) return false;
      if (target.in_file() || accumulator_free(target.index, row)) {
        routes.push_back({target.in_file() ? 6 : 5, target, row, alu});
      }
      return true;
    });
  }
}

std::vector<Timetable::Route> Timetable::routes_for(const Node& node, int value) const {
  if (value == none) return {Route{}};
  std::vector<Route> routes;
  add_direct_routes(value, routes);
  add_copy_routes(value, routes);
  if (value != node.sources[0]) return routes;
  // A rotation stays within quads if its operand is in file A, or in r4 and not just written.
  const bool r4_will_do = node.unpack == 0 && values_[value].row + 2 <= now();
  std::erase_if(routes, [&](const Route& route) {
    return node.needs_file_a() && route.where.bank != Bank::a && !(r4_will_do && route.where == r4);
  });
  return routes;
}

int Timetable::follow_route(int value, const Route& route) {
  --values_[value].reads_left;
  if (route.copy_row != none) {
    Row& row = rows_[route.copy_row];
    read_through_port(row, value, values_[value].where, 0);
    values_[value].last_read = std::max(values_[value].last_read, route.copy_row);
    values_.push_back({.row = route.copy_row, .operands = {value, value}});
    value = row.results[side(route.copy_alu)] = static_cast<int>(values_.size()) - 1;
  }
  Held& held = values_[value];
  if (held.where.bank == Bank::undecided && route.where.bank == Bank::accumulator) {
    for (int row = held.row; row < now(); ++row) rows_[row].kept |= 1 << route.where.index;
    accumulators_[route.where.index] = value;
  }
  held.where = route.where;
  held.last_read = now();
  return value;
}

bool Timetable::route_operands(int node, Row& row) {
  const Node& wanted = (*nodes_)[node];
  const bool twice = wanted.sources[0] == wanted.sources[1];
  const std::array<int, 2> sources = {wanted.sources[0], twice ? none : wanted.sources[1]};
  const auto fits = [&](int operand, const Route& route) {
    // No port reads a fresh copy yet; the node's own number stands in for it.
    const int value = route.copy_row == none ? sources[operand] : node;
    Row trial = row;
    return read_through_port(trial, value, route.where, wanted.unpack);
  };
  std::optional<std::array<Route, 2>> best;
  const std::vector<Route> seconds = routes_for(wanted, sources[1]);
  for (const Route& x : routes_for(wanted, sources[0])) {
    if (!fits(0, x)) continue;
    for (const Route& y : seconds) {
      if (best && x.cost + y.cost >= (*best)[0].cost + (*best)[1].cost) continue;
      // Operands in different banks never compete for a port, nor for a write in an earlier row.
      const bool collide = x.where.in_file() ? x.where.bank == y.where.bank : x.where == y.where;
      if (!collide && (x.copy_row == none || x.copy_row != y.copy_row) && fits(1, y)) best = {x, y};
    }
  }
  if (!best) return false;
  for (const int operand : {0, 1}) {
    if (sources[operand] == none) continue;
    const int value = follow_route(sources[operand], (*best)[operand]);
    read_through_port(row, value, values_[value].where, wanted.unpack);
    values_[node].operands[operand] = value;
  }
  if (twice) values_[node].operands[1] = values_[node].operands[0];
  return true;
}

bool Timetable::place(int node, Alu alu) {
  const Node& wanted = (*nodes_)[node];
  Row row = rows_.back();
  const int on_add = row.results[side(Alu::add)];
  if (on_add != none && (*nodes_)[on_add].kind == Node::Kind::constant) return false;
  if (wanted.kind == Node::Kind::receive) {
    if (row.receive != none || row.uses_immediate()) return false;
    row.receive = node;
  } else if (wanted.kind == Node::Kind::constant) {
    if (row.results != std::array{none, none} || row.receive != none) return false;
    row.results[side(Alu::add)] = node;
  } else {
    if (row.results[side(alu)] != none || !may_write(now(), alu, wanted.home)) return false;
    if (wanted.number && row.number.value_or(*wanted.number) != *wanted.number) return false;
    if (wanted.number) row.number = wanted.number;
    if (wanted.rotation != 0) row.rotation = wanted.rotation;
    if (row.uses_immediate() && (row.ports[1] != none || row.receive != none)) return false;
    if (row.rotation != 0 && row.number &&
        small_immediate_value(row.rotation) != static_cast<std::uint32_t>(*row.number)) {
      return false;
    }
    if (!route_operands(node, row)) return false;
    row.results[side(alu)] = node;
  }
  rows_.back() = row;
  values_[node].row = now();
  return true;
}

void Timetable::next_instruction() {
  for (int index = 0; index < 4; ++index) {
    const int value = accumulators_[index];
    if (value != none && values_[value].reads_left > 0) rows_.back().kept |= 1 << index;
  }
  // A result whose partner took one file, and that nobody has read for long, takes the other.
  constexpr int patience = 6;
  for (int row = std::max(0, now() - 4 * patience); row < now() - patience; ++row) {
    const auto [first, second] = rows_[row].results;
    if (first == none || second == none) continue;
    for (const auto& [value, partner] : {std::pair(first, second), std::pair(second, first)}) {
      const Bank taken = write_space(values_[partner].where);
      if (values_[value].where.bank == Bank::undecided && taken != Bank::undecided) {
        values_[value].where = file(taken == Bank::a ? Bank::b : Bank::a);
      }
    }
  }
  rows_.emplace_back();
}

bool Timetable::number_registers(std::vector<Held>& values) const {
  // A fixed register that is assigned holds its value to the end.
  const auto end_of = [&](const Held& held) {
    return held.fixed && held.row != before_start ? now() + 1 : held.last_read;
  };
  std::map<Register, std::vector<const Held*>> tenants;
  std::vector<Held*> temporaries;
  for (Held& held : values) {
    if (held.fixed) tenants[held.where].push_back(&held);
    if (!held.fixed && held.where.in_file()) temporaries.push_back(&held);
  }
  std::ranges::stable_sort(temporaries, {}, &Held::row);
  for (Held* held : temporaries) {
    const auto overlaps = [&](const Held* other) {
      return held->row < end_of(*other) && other->row < end_of(*held);
    };
    while (std::ranges::any_of(tenants[held->where], overlaps)) {
      if (++held->where.index == scratch_) return false;
    }
    tenants[held->where].push_back(held);
  }
  return true;
}

Instruction Timetable::encode_row(const Row& row, const std::vector<Held>& values) const {
  Instruction out;
  const auto selector = [&](int value) {
    if (value == none) return select_b;
    const Register where = values[value].where;
    if (!where.in_file()) return where.index;
    (where.bank == Bank::a ? out.read_a : out.read_b) = where.index;
    return where.bank == Bank::a ? select_a : select_b;
  };
  const Node copy{.add_op = AddOp::bit_or, .mul_op = MulOp::v8min};
  const auto fill = [&](auto& slot, Alu alu, auto Node::*opcode) {
    const int value = row.results[side(alu)];
    if (value == none) return;
    const Node& node = value < static_cast<int>(nodes_->size()) ? (*nodes_)[value] : copy;
    const Register where = values[value].where;
    slot.condition = Condition::always;
    slot.write = where.index + (where.bank == Bank::accumulator ? address::r0 : 0);
    if (write_space(where) == (alu == Alu::add ? Bank::b : Bank::a)) out.swap = true;
    out.set_flags |= node.sets_flags;
    if (node.kind == Node::Kind::constant) {
      out.signal = Signal::load_immediate;
      out.immediate = node.number.value_or(0);
      return;
    }
    slot.op = node.*opcode;
    slot.x = selector(values[value].operands[0]);
    slot.y = selector(values[value].operands[1]);
  };
  fill(out.add, Alu::add, &Node::add_op);
  fill(out.mul, Alu::mul, &Node::mul_op);
  out.unpack = row.unpack;
  if (row.uses_immediate()) {
    out.signal = Signal::small_immediate;
    out.read_b = row.rotation != 0 ? row.rotation : small_integer_code(row.number.value_or(0));
  } else if (row.receive != none) {
    out.signal = (*nodes_)[row.receive].number == 0 ? Signal::load_tmu0 : Signal::load_tmu1;
  }
  return out;
}

std::optional<std::vector<Instruction>> Timetable::instructions() const {
  std::vector<Held> values = values_;
  if (!number_registers(values)) return std::nullopt;
  std::vector<Instruction> code;
  code.reserve(rows_.size());
  for (const Row& row : rows_) code.push_back(encode_row(row, values));
  return code;
}

}  // namespace aesbench::qpu
