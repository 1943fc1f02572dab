#include "qpu/kernels/simple_compiler.hpp"

#include "qpu/isa/names.hpp"
#include "qpu/kernels/listing.hpp"

namespace aesbench::qpu::simple {
namespace {

constexpr Register job = ra(31), jobs = rb(31);

Expression named(std::string name) { return Expression::named(std::move(name)); }
bool is_number(E value) { return value.variable < 0 && value.name.empty(); }

// The port that an operand needs: 'a', 'b', or none.
char port(E operand) {
  if (is_number(operand) || operand.name.starts_with("rb")) return 'b';
  return operand.name.starts_with("ra") || operand.name == "elem_num" ? 'a' : '\0';
}

std::string spell(E operand) {
  return is_number(operand) ? fmt::to_string(static_cast<std::int32_t>(operand.number))
                            : operand.name;
}

// Inserts what the hardware demands, in the plainest way: moves to r0, and nops.
class Emitter {
 public:
  explicit Emitter(Listing& listing) : listing_(listing) {}

  void emit(Statement statement) {
    auto& sources = statement.sources;
    if (statement.operation == "label") return listing_.label(fmt::format("l{}", statement.label));
    if (statement.label >= 0) {
      line(fmt::format("{} -, r:l{}", statement.operation, statement.label));
      for (unsigned i = 0; i < branch_delay_slots; ++i) line("nop");
      return;
    }
    if (statement.operation == "nop") return line("nop");
    if (statement.operation == "ldtmu0") return line("nop; ldtmu0");
    if (statement.operation == "rotate") {
      line("mov r0, " + spell(sources[0]));
      line("nop");
      statement.operation = "nop; mov";
      sources = {named("r0 >> " + spell(sources[1]))};
    } else if (sources.size() == 2 && port(sources[0]) != 0 &&
               port(sources[0]) == port(sources[1]) && spell(sources[0]) != spell(sources[1])) {
      Expression& moved = sources[is_number(sources[0]) ? 1 : 0];
      line("mov r0, " + spell(moved));
      moved = named("r0");
    }
    std::string text = statement.operation;
    if (statement.condition != Condition::always) {
      text += fmt::format(".{}", names::conditions[static_cast<int>(statement.condition)]);
    }
    text += (statement.sets_flags ? ".setf " : " ") + spell(statement.target);
    for (E source : sources) text += ", " + spell(source);
    line(text);
  }

 private:
  void line(const std::string& text) {
    const Instruction next = text.starts_with("brr") ? Instruction{} : decode(assemble(text)[0]);
    if (!may_follow(previous_, next)) listing_.line("nop");
    listing_.line("{}", text);
    previous_ = next;
  }

  Listing& listing_;
  Instruction previous_;
};

}  // namespace

Compiler::Compiler() {
  set(named(job.name()), named("unif"));
  set(named(jobs.name()), named("unif"));
  // QPU q has column q: rows 0 to 15 for loads, and rows 32 to 47 for stores.
  const Expression column = let(named("qpu_num"));
  load_pitch_ = let(0x90000004);
  store_gap_ = let(0xc0000000);
  dma_load_ = let(column | 0x80101800);
  dma_store_ = let((column << 3) | (0x88014000 | 32 << 7));
  vpm_read_ = let(column | 0x00100200);
  set(named("vw_setup"), column | (0x00000200 | 32));
}

Expression Compiler::fresh() {
  Expression variable(0);
  variable.variable = variables_++;
  return variable;
}

Expression Compiler::let(E value) {
  Expression variable = fresh();
  const Condition outer = std::exchange(condition_, Condition::always);
  set(variable, value);
  condition_ = outer;
  return variable;
}

Expression Compiler::simple(E value) {
  const bool large = is_number(value) && !is_small_integer(static_cast<std::int32_t>(value.number));
  return value.operands || large ? let(value) : value;
}

void Compiler::set(E variable, E value) {
  if (!value.operands) {
    statements_.push_back({is_number(value) ? "ldi" : "mov", variable, {value}, condition_});
    return;
  }
  Expression x = simple(value.operands->first);
  const Expression y = simple(value.operands->second);
  if (is_number(x) && is_number(y)) x = let(x);
  statements_.push_back({value.name, variable, {x, y}, condition_});
}

Expression Compiler::compare(const Test& test) {
  Expression difference = let(test.x - test.y);
  statements_.back().sets_flags = true;
  return difference;
}

void Compiler::where(const Test& test, const Body& body) {
  compare(test);
  condition_ = test.flag;
  body();
  condition_ = Condition::always;
}

// Both are tests for equality.
void Compiler::where_either(const Test& one, const Test& other, const Body& body) {
  const Expression difference = compare(one);
  where(other, [&] { set(difference, 0); });
  statements_.push_back({.operation = "mov", .sources = {difference}, .sets_flags = true});
  condition_ = Condition::zero;
  body();
  condition_ = Condition::always;
}

// The test is "less than".
void Compiler::repeat_while(const Test& test, const Body& body) {
  const int start = labels_++, end = labels_++;
  compare(test);
  statements_.push_back({.operation = "brr.allnn", .label = end});
  statements_.push_back({.operation = "label", .label = start});
  body();
  compare(test);
  statements_.push_back({.operation = "brr.anyn", .label = start});
  statements_.push_back({.operation = "label", .label = end});
}

Expression Compiler::receive() {
  Expression variable = fresh();
  receive(variable);
  return variable;
}

void Compiler::receive(E variable) {
  statements_.push_back({"ldtmu0"});
  set(variable, named("r4"));
}

Expression Compiler::load(E address) {
  const Expression from = simple(address);
  set(named("vr_setup"), load_pitch_);
  set(named("vr_setup"), dma_load_);
  set(named("vr_addr"), from);
  set(named("-"), named("vr_wait"));
  set(named("vr_setup"), vpm_read_);
  statements_.insert(statements_.end(), 3, {"nop"});
  return let(named("vpm"));
}

void Compiler::store(E value, E address) {
  const Expression data = simple(value), to = simple(address);
  set(named("-"), named("vw_wait"));
  set(named("vpm"), data);
  set(named("vw_setup"), store_gap_);
  set(named("vw_setup"), dma_store_);
  set(named("vw_addr"), to);
}

std::string Compiler::finish() {
  set(named("-"), named("vw_wait"));
  allocate_registers(statements_, variables_);
  Listing listing;
  Emitter emitter(listing);
  for (const Statement& statement : statements_) emitter.emit(statement);
  listing.finish(job, jobs);
  return listing.text();
}

}  // namespace aesbench::qpu::simple
