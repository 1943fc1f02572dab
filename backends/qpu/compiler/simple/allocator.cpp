#include "qpu/compiler/simple/allocator.hpp"

#include <stdexcept>

#include "qpu/compiler/register.hpp"
#include "qpu/compiler/simple/liveness.hpp"

namespace aesbench::qpu::simple {
namespace {

void forward_through_r1(Statements& statements) {
  const std::vector<Variables> live = live_after(statements);
  for (std::size_t i = 1; i < statements.size(); ++i) {
    Statement &writer = statements[i - 1], &reader = statements[i];
    if (!writer.target.is_variable() || writer.condition != Condition::always) continue;
    const unsigned variable = writer.target.number;
    if (!read_by(reader)[variable] || live[i][variable]) continue;
    writer.target = named("r1");
    for (Expression& source : reader.sources) {
      if (source.is_variable() && source.number == variable) source = named("r1");
    }
  }
}

struct Votes {
  int for_a = 0, for_b = 0;
};

// An instruction reads one register of each file, and a small number takes file B's place. So two
// variables want different files, and one beside a number wants A. A lone one gets a vote for each.
std::vector<Votes> count_votes(const Statements& statements, unsigned variables) {
  std::vector<Votes> votes(variables);
  for (const Statement& statement : statements) {
    if (statement.sources.empty()) continue;
    const Expression &x = statement.sources.front(), &y = statement.sources.back();
    if (x.is_variable() && y.is_variable()) {
      Votes &of_x = votes[x.number], &of_y = votes[y.number];
      const bool x_in_a = of_x.for_a > of_y.for_a || of_y.for_b > of_x.for_b;
      ++(x_in_a ? of_x : of_y).for_a;
      ++(x_in_a ? of_y : of_x).for_b;
    } else if (x.is_variable() && y.is_number()) {
      ++votes[x.number].for_a;
    } else if (y.is_variable() && x.is_number()) {
      ++votes[y.number].for_a;
    }
  }
  return votes;
}

// A tie goes to the file that the variable before did not get.
std::vector<Bank> choose_files(const std::vector<Votes>& votes) {
  std::vector<Bank> files;
  bool in_b = true;
  for (const Votes& vote : votes) {
    in_b = vote.for_a == vote.for_b ? !in_b : vote.for_b > vote.for_a;
    files.push_back(in_b ? Bank::b : Bank::a);
  }
  return files;
}

// For each variable, those that are live when it is written.
std::vector<Variables> live_at_writes(const Statements& statements, unsigned variables) {
  const std::vector<Variables> live = live_after(statements);
  std::vector<Variables> at_writes(variables);
  for (std::size_t i = 0; i < statements.size(); ++i) {
    if (statements[i].target.is_variable()) at_writes[statements[i].target.number] |= live[i];
  }
  return at_writes;
}

std::vector<Register> choose_registers(const std::vector<Bank>& files,
                                       const std::vector<Variables>& at_writes, unsigned usable) {
  std::vector<Register> homes;
  for (std::size_t variable = 0; variable < files.size(); ++variable) {
    std::bitset<file_registers> taken;
    for (std::size_t other = 0; other < variable; ++other) {
      const bool live_together = at_writes[variable][other] || at_writes[other][variable];
      if (live_together && files[other] == files[variable]) taken.set(homes[other].index);
    }
    Register home{files[variable], 0};
    while (home.index < usable && taken[home.index]) ++home.index;
    if (home.index == usable)
      throw std::logic_error("a QPU kernel needs more registers than there are");
    homes.push_back(home);
  }
  return homes;
}

}  // namespace

void allocate_registers(Statements& statements, unsigned variables, unsigned usable) {
  if (variables > most_variables) throw std::logic_error("a QPU kernel has too many variables");
  forward_through_r1(statements);
  const std::vector<Bank> files = choose_files(count_votes(statements, variables));
  const std::vector<Register> homes =
      choose_registers(files, live_at_writes(statements, variables), usable);
  const auto settle = [&](Expression& operand) {
    if (operand.is_variable()) operand = named(homes[operand.number].name());
  };
  for (Statement& statement : statements) {
    settle(statement.target);
    for (Expression& source : statement.sources) settle(source);
  }
}

}  // namespace aesbench::qpu::simple
