#include "qpu/compiler/graph/routing.hpp"

#include <algorithm>

namespace aesbench::qpu {
namespace {

// Only their order matters. A value that is already in place costs nothing, nor does an accumulator
// for one that is read only once.
namespace route_cost {
constexpr int file = 3, for_each_clash = 2;
constexpr int lasting_accumulator = 6, for_each_read = 2;
constexpr int copy_to_accumulator = 5, copy_to_file = 6;
}  // namespace route_cost

struct Route {
  int cost = 0;
  Register where = {};               // from where the instruction reads the operand
  std::optional<int> copy_row = {};  // that first copies it there
  Alu copy_alu = Alu::mul;
};
using Routes = std::vector<Route>;
using RoutePair = std::array<Route, 2>;

// A file register cannot be read straight after it is written.
bool readable(Register where, int written_in, int read_in) {
  return written_in + (where.in_file() ? 2 : 1) <= read_in;
}

bool accumulator_free_since(const Timetable& table, unsigned index, int first_row) {
  return std::none_of(table.rows.begin() + first_row, table.rows.end(),
                      [&](const Row& row) { return row.keeps[index]; });
}

// Whether the reader would need a copy, if the value lived in that file.
bool clashes(const Timetable& table, const Node& reader, int value, Bank file) {
  const bool is_first = reader.sources[0] == value;
  const int other = reader.sources[is_first ? 1 : 0];
  if (reader.unpack != 0 && !is_first) return file == Bank::a;  // the other operand needs port A
  if (other == no_node || reader.needs_file_a()) return file == Bank::b;
  return table.values[other].where.bank == file;
}

// For a temporary that has no bank yet.
void add_routes_through_files(const Timetable& table, int value, Routes& routes) {
  const int row = table.values[value].row;
  const Alu alu = table.rows[row].on_add == value ? Alu::add : Alu::mul;
  for (const Bank file : {Bank::a, Bank::b}) {
    if (!readable({file}, row, table.now()) || !table.may_write(row, alu, {file})) continue;
    int cost = route_cost::file;
    for (const int reader : (*table.readers)[value]) {
      if (clashes(table, table.node(reader), value, file)) cost += route_cost::for_each_clash;
    }
    routes.push_back({cost, {file}});
  }
}

// The same.
void add_routes_through_accumulators(const Timetable& table, int value, Routes& routes) {
  const HeldValue& held = table.values[value];
  int cost = 0;
  if (held.reads_left > 1) {
    unsigned in_use = 0;
    for (unsigned index = 0; index < general_accumulators; ++index) {
      if (table.accumulator_in_use(index)) ++in_use;
    }
    // One stays clear of lasting values, or copies would have no way through.
    if (in_use + 1 >= general_accumulators) return;
    cost = route_cost::lasting_accumulator + route_cost::for_each_read * held.reads_left;
  }
  for (unsigned index = 0; index < general_accumulators; ++index) {
    if (!accumulator_free_since(table, index, held.row)) continue;
    routes.push_back({cost, accumulator(index)});
  }
}

// The ALU with which an earlier row could copy the value, if it has one to spare and can read it.
std::optional<Alu> alu_for_copy(const Timetable& table, int value, int row) {
  const HeldValue& held = table.values[value];
  Row trial = table.rows[row];
  const Alu alu = trial.on_mul == no_node ? Alu::mul : Alu::add;
  if (trial.result_of(alu) != no_node || trial.loads_constant) return std::nullopt;
  if (!readable(held.where, held.row, row)) return std::nullopt;
  if (!trial.claim_port(value, held.where, 0)) return std::nullopt;
  return alu;
}

// For each place, the latest row that could write a copy there.
void add_routes_through_copies(const Timetable& table, int value, Routes& routes) {
  constexpr int rows_back = 16;
  // A read of a uniform moves the stream on, so it must stay in its turn.
  if (table.values[value].where == ra(address::uniform)) return;
  std::vector<Register> places = {accumulator(3), accumulator(2), accumulator(1),
                                  accumulator(0), {Bank::a},      {Bank::b}};
  for (int row = table.now() - 1; row >= std::max(0, table.now() - rows_back); --row) {
    const std::optional<Alu> alu = alu_for_copy(table, value, row);
    if (!alu) continue;
    std::vector<Register> for_earlier_rows;
    for (const Register place : places) {
      if (!readable(place, row, table.now()) || !table.may_write(row, *alu, place)) {
        for_earlier_rows.push_back(place);
      } else if (place.in_file()) {
        routes.push_back({route_cost::copy_to_file, place, row, *alu});
      } else if (accumulator_free_since(table, place.index, row)) {
        routes.push_back({route_cost::copy_to_accumulator, place, row, *alu});
      }
    }
    places = std::move(for_earlier_rows);
  }
}

Routes routes_of(const Timetable& table, int value) {
  const HeldValue& held = table.values[value];
  Routes routes;
  if (held.where.bank == Bank::undecided) {
    add_routes_through_files(table, value, routes);
    add_routes_through_accumulators(table, value, routes);
  } else {
    if (readable(held.where, held.row, table.now())) routes.push_back({0, held.where});
    add_routes_through_copies(table, value, routes);
  }
  return routes;
}

// Only file A unpacks to integers. A rotation stays within quads if its operand is in file A, or
// in r4 and not just written.
Routes routes_of_first_operand(const Timetable& table, const Node& node) {
  Routes routes = routes_of(table, node.sources[0]);
  if (!node.needs_file_a()) return routes;
  const bool r4_will_do = node.unpack == 0 && table.values[node.sources[0]].row + 2 <= table.now();
  std::erase_if(routes, [&](const Route& route) {
    return route.where.bank != Bank::a && !(r4_will_do && route.where == r4);
  });
  return routes;
}

bool has_second_operand(const Node& node) {
  return node.sources[1] != no_node && node.sources[1] != node.sources[0];
}

// Operands in different banks never compete for a port, nor for a write in an earlier row.
bool compete(const Route& one, const Route& other) {
  if (one.copy_row && one.copy_row == other.copy_row) return true;
  return one.where.in_file() ? one.where.bank == other.where.bank : one.where == other.where;
}

std::optional<RoutePair> cheapest_pair(const Timetable& table, int number, const Row& row) {
  const Node& node = table.node(number);
  const auto port_is_free = [&](int source, const Route& route) {
    // A copy has no number yet. The node's own stands in, as no port reads that either.
    return Row(row).claim_port(route.copy_row ? number : source, route.where, node.unpack);
  };
  const Routes seconds = has_second_operand(node) ? routes_of(table, node.sources[1]) : Routes(1);
  std::optional<RoutePair> best;
  for (const Route& first : routes_of_first_operand(table, node)) {
    if (!port_is_free(node.sources[0], first)) continue;
    for (const Route& second : seconds) {
      if (best && first.cost + second.cost >= (*best)[0].cost + (*best)[1].cost) continue;
      if (!compete(first, second) && port_is_free(node.sources[1], second)) best = {first, second};
    }
  }
  return best;
}

// Gives the number of the copy.
int add_copy(Timetable& table, int value, int row, Alu alu) {
  HeldValue& original = table.values[value];
  table.rows[row].claim_port(value, original.where, 0);
  original.last_read = std::max(original.last_read, row);
  const int copy = static_cast<int>(table.values.size());
  table.values.push_back({.row = row, .operands = {value, value}});
  table.rows[row].result_of(alu) = copy;
  return copy;
}

// Gives the value that the instruction reads: this one, or its copy.
int take_route(Timetable& table, int value, const Route& route) {
  --table.values[value].reads_left;
  if (route.copy_row) value = add_copy(table, value, *route.copy_row, route.copy_alu);
  HeldValue& held = table.values[value];
  if (held.where.bank == Bank::undecided && route.where.bank == Bank::accumulator) {
    for (int row = held.row; row < table.now(); ++row) {
      table.rows[row].keeps[route.where.index] = true;
    }
    table.in_accumulators[route.where.index] = value;
  }
  held.where = route.where;
  held.last_read = table.now();
  return value;
}

}  // namespace

bool route_operands(Timetable& table, int node, Row& row) {
  const std::optional<RoutePair> routes = cheapest_pair(table, node, row);
  if (!routes) return false;
  const Node& wanted = table.node(node);
  const auto bring = [&](int source, const Route& route) {
    const int value = take_route(table, source, route);
    row.claim_port(value, route.where, wanted.unpack);
    return value;
  };
  const int first = bring(wanted.sources[0], (*routes)[0]);
  int second = no_node;
  if (has_second_operand(wanted)) {
    second = bring(wanted.sources[1], (*routes)[1]);
  } else if (wanted.sources[1] == wanted.sources[0]) {
    second = first;
  }
  table.values[node].operands = {first, second};
  return true;
}

}  // namespace aesbench::qpu
