// Register allocation by QPULib's rules: r1 for a value that only the next instruction reads, and
// otherwise the file that the variable's partners in two-operand instructions leave to it.
#include <algorithm>
#include <bitset>
#include <stdexcept>

#include "qpu/kernels/graph.hpp"
#include "qpu/kernels/simple_compiler.hpp"

namespace aesbench::qpu::simple {
namespace {

using Variables = std::bitset<1024>;
using Statements = std::vector<Statement>;

Variables used(const Statement& statement) {
  Variables set;
  for (E source : statement.sources) {
    if (source.variable >= 0) set.set(source.variable);
  }
  // Lanes that fail the condition keep the old value.
  if (statement.condition != Condition::always) set.set(statement.target.variable);
  return set;
}

std::vector<Variables> live_after(const Statements& statements) {
  std::vector<Variables> after(statements.size());
  std::map<int, Variables> at_label;
  for (bool changed = true; changed;) {
    changed = false;
    Variables live;
    for (std::size_t i = statements.size(); i-- > 0;) {
      const Statement& statement = statements[i];
      if (statement.label >= 0) live |= at_label[statement.label];
      if (statement.operation == "label") at_label[statement.label] = live;
      changed |= std::exchange(after[i], live) != live;
      if (statement.target.variable >= 0) live.reset(statement.target.variable);
      live |= used(statement);
    }
  }
  return after;
}

void rename(Expression& operand, int variable, const std::string& name) {
  if (operand.variable == variable) operand = Expression::named(name);
}

void forward_through_r1(Statements& statements) {
  const std::vector<Variables> live = live_after(statements);
  for (std::size_t i = 1; i < statements.size(); ++i) {
    Statement &first = statements[i - 1], &second = statements[i];
    const int variable = first.target.variable;
    if (variable < 0 || first.condition != Condition::always || !used(second)[variable] ||
        live[i][variable]) {
      continue;
    }
    rename(first.target, variable, "r1");
    for (Expression& source : second.sources) rename(source, variable, "r1");
  }
}

// For each variable, its votes for file A and for file B.
std::vector<std::array<int, 2>> votes(const Statements& statements, int variables) {
  std::vector<std::array<int, 2>> vote(variables);
  for (const Statement& statement : statements) {
    if (statement.sources.empty() || statement.operation == "ldi") continue;
    E first = statement.sources.front(), second = statement.sources.back();
    const int x = first.variable, y = second.variable;
    if (x >= 0 && y >= 0) {
      const bool x_in_a = vote[x][0] > vote[y][0] || vote[y][1] > vote[x][1];
      ++vote[x_in_a ? x : y][0];
      ++vote[x_in_a ? y : x][1];
    } else if (std::max(x, y) >= 0 && (x >= 0 ? second : first).name.empty()) {
      ++vote[std::max(x, y)][0];
    }
  }
  return vote;
}

std::vector<Variables> interference(const Statements& statements, int variables) {
  const std::vector<Variables> live = live_after(statements);
  std::vector<Variables> neighbours(variables);
  for (std::size_t i = 0; i < statements.size(); ++i) {
    const int target = statements[i].target.variable;
    if (target >= 0) neighbours[target] |= live[i];
  }
  return neighbours;
}

}  // namespace

void allocate_registers(Statements& statements, int variables) {
  constexpr unsigned usable = file_registers - 1;
  forward_through_r1(statements);
  const auto vote = votes(statements, variables);
  const std::vector<Variables> neighbours = interference(statements, variables);
  std::vector<Register> homes;
  bool in_b = true;
  for (int variable = 0; variable < variables; ++variable) {
    const auto [for_a, for_b] = vote[variable];
    in_b = for_a == for_b ? !in_b : for_b > for_a;
    std::bitset<file_registers> taken;
    for (int other = 0; other < variable; ++other) {
      const bool clash = neighbours[variable][other] || neighbours[other][variable];
      if (clash && (homes[other].bank == Bank::b) == in_b) taken.set(homes[other].index);
    }
    unsigned index = 0;
    while (taken[index]) ++index;
    if (index >= usable) throw std::logic_error("a QPU kernel needs more registers than there are");
    homes.push_back(in_b ? rb(index) : ra(index));
  }
  const auto settle = [&](Expression& operand) {
    if (operand.variable >= 0) operand = Expression::named(homes[operand.variable].name());
  };
  for (Statement& statement : statements) {
    settle(statement.target);
    std::ranges::for_each(statement.sources, settle);
  }
}

}  // namespace aesbench::qpu::simple
