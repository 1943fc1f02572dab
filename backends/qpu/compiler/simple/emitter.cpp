#include "qpu/compiler/simple/emitter.hpp"

#include "qpu/isa/assembly.hpp"
#include "qpu/isa/names.hpp"

namespace aesbench::qpu::simple {
namespace {

std::string spelling(const Expression& operand) {
  if (!operand.is_number()) return operand.name;
  return fmt::to_string(static_cast<std::int32_t>(operand.number));
}

// The file whose port an operand takes. Undecided if it needs none, or either will do.
Bank port_of(const Expression& operand) {
  if (operand.is_number() || operand.name.starts_with("rb")) return Bank::b;
  if (operand.name.starts_with("ra") || operand.name == "elem_num") return Bank::a;
  return Bank::undecided;
}

bool compete_for_a_port(const Expression& x, const Expression& y) {
  return port_of(x) != Bank::undecided && port_of(x) == port_of(y) && spelling(x) != spelling(y);
}

std::string assembly_of(const Statement& statement) {
  std::string text = statement.mnemonic;
  if (statement.condition != Condition::always) {
    text += fmt::format(".{}", names::conditions[static_cast<int>(statement.condition)]);
  }
  if (statement.sets_flags) text += ".setf";
  text += " " + spelling(statement.target);
  for (const Expression& source : statement.sources) text += ", " + spelling(source);
  return text;
}

class Emitter {
 public:
  explicit Emitter(Listing& listing) : listing_(listing) {}

  void write(const Statement& statement) {
    const std::string label = fmt::format("l{}", statement.label);
    switch (statement.kind) {
      case Statement::Kind::operation:
        return write_operation(statement);
      case Statement::Kind::verbatim:
        return write_instruction(statement.mnemonic);
      case Statement::Kind::label:
        return listing_.label(label);
      case Statement::Kind::branch:
        listing_.branch({statement.mnemonic, label});
        for (unsigned i = 0; i < branch_delay_slots; ++i) write_instruction("nop");
        return;
    }
  }

 private:
  void write_operation(Statement statement) {
    std::vector<Expression>& sources = statement.sources;
    if (statement.mnemonic == rotation_mnemonic) {
      // Only the mul ALU rotates, and only from an accumulator that was not just written.
      write_instruction("mov r0, " + spelling(sources[0]));
      write_instruction("nop");
      statement.mnemonic = "nop; mov";
      sources = {named("r0 >> " + spelling(sources[1]))};
    } else if (sources.size() == 2 && compete_for_a_port(sources[0], sources[1])) {
      Expression& moved = sources[0].is_number() ? sources[1] : sources[0];
      write_instruction("mov r0, " + spelling(moved));
      moved = named("r0");
    }
    write_instruction(assembly_of(statement));
  }

  void write_instruction(const std::string& text) {
    const Instruction next = decode(assemble(text)[0]);
    if (!may_follow(previous_, next)) listing_.line("nop");
    listing_.line("{}", text);
    previous_ = next;
  }

  Listing& listing_;
  Instruction previous_;
};

}  // namespace

void emit(const Statements& statements, Listing& listing) {
  Emitter emitter(listing);
  for (const Statement& statement : statements) emitter.write(statement);
}

}  // namespace aesbench::qpu::simple
