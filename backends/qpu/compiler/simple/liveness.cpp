#include "qpu/compiler/simple/liveness.hpp"

#include <map>

namespace aesbench::qpu::simple {

Variables read_by(const Statement& statement) {
  Variables read;
  for (const Expression& source : statement.sources) {
    if (source.is_variable()) read.set(source.number);
  }
  // Lanes that fail the condition keep the old value.
  if (statement.condition != Condition::always && statement.target.is_variable()) {
    read.set(statement.target.number);
  }
  return read;
}

// It goes backwards. A loop's branch comes before its label that way, so it goes until nothing
// changes.
std::vector<Variables> live_after(const Statements& statements) {
  std::vector<Variables> after(statements.size());
  std::map<int, Variables> at_label;
  for (bool changed = true; changed;) {
    changed = false;
    Variables live;
    for (std::size_t i = statements.size(); i-- > 0;) {
      const Statement& statement = statements[i];
      if (statement.kind == Statement::Kind::branch) live |= at_label[statement.label];
      if (statement.kind == Statement::Kind::label) at_label[statement.label] = live;
      if (after[i] != live) changed = true;
      after[i] = live;
      if (statement.target.is_variable()) live.reset(statement.target.number);
      live |= read_by(statement);
    }
  }
  return after;
}

}  // namespace aesbench::qpu::simple
