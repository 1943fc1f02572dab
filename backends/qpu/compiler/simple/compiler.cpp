#include "qpu/compiler/simple/compiler.hpp"

#include "qpu/compiler/simple/allocator.hpp"
#include "qpu/compiler/simple/emitter.hpp"

namespace aesbench::qpu::simple {
namespace {

// The last register of each file is kept from the allocator.
constexpr unsigned allocatable_registers = file_registers - 1;
constexpr Register job = ra(allocatable_registers), jobs = rb(allocatable_registers);

}  // namespace

Compiler::Compiler() {
  set(named(job.name()), named("unif"));
  set(named(jobs.name()), named("unif"));
  set_up_vpm();
}

// QPU q has column q: rows 0 to 15 for loads, and rows 32 to 47 for stores.
void Compiler::set_up_vpm() {
  constexpr std::uint32_t first_store_row = 32;
  constexpr std::uint32_t rows_4_bytes_apart = 0x90000004, no_gap_between_rows = 0xc0000000;
  constexpr std::uint32_t load_16_rows_of_a_word = 0x80101800, store_16_rows_of_a_word = 0x88014000;
  constexpr std::uint32_t read_a_column = 0x00100200, write_a_column = 0x00000200;
  const Expression column = let(named("qpu_num"));
  load_pitch_ = let(rows_4_bytes_apart);
  store_gap_ = let(no_gap_between_rows);
  dma_load_ = let(column | load_16_rows_of_a_word);
  dma_store_ = let((column << 3) | (store_16_rows_of_a_word | first_store_row << 7));
  vpm_read_ = let(column | read_a_column);
  set(named("vw_setup"), column | (write_a_column | first_store_row));
}

Expression Compiler::let(const Expression& value) {
  Expression variable = new_variable();
  under_condition(Condition::always, [&] { set(variable, value); });
  return variable;
}

Expression Compiler::as_operand(const Expression& value) {
  const bool large =
      value.is_number() && !is_small_integer(static_cast<std::int32_t>(value.number));
  return value.kind == Expression::Kind::operation || large ? let(value) : value;
}

void Compiler::set(const Expression& target, const Expression& value) {
  Statement statement{.target = target, .condition = condition_};
  if (value.kind == Expression::Kind::operation) {
    Expression x = as_operand(value.operands->first);
    const Expression y = as_operand(value.operands->second);
    // An instruction holds one small number at most.
    if (x.is_number() && y.is_number()) x = let(x);
    statement.mnemonic = value.name;
    statement.sources = {x, y};
  } else {
    statement.mnemonic = value.is_number() ? "ldi" : "mov";
    statement.sources = {value};
  }
  statements_.push_back(std::move(statement));
}

Expression Compiler::set_flags(const Test& test) {
  Expression difference = let(test.x - test.y);
  statements_.back().sets_flags = true;
  return difference;
}

void Compiler::under_condition(Condition condition, const Body& body) {
  const Condition outer = std::exchange(condition_, condition);
  body();
  condition_ = outer;
}

void Compiler::where(const Test& test, const Body& body) {
  set_flags(test);
  under_condition(test.flag, body);
}

// The first difference is made zero where the second is, and then tested again.
void Compiler::where_either(const Test& one, const Test& other, const Body& body) {
  const Expression difference = set_flags(one);
  where(other, [&] { set(difference, 0); });
  statements_.push_back({.mnemonic = "mov", .sources = {difference}, .sets_flags = true});
  under_condition(Condition::zero, body);
}

void Compiler::repeat_while(const Test& test, const Body& body) {
  const int start = labels_++, end = labels_++;
  set_flags(test);
  add_branch("brr.allnn", end);
  add_label(start);
  body();
  set_flags(test);
  add_branch("brr.anyn", start);
  add_label(end);
}

Expression Compiler::receive() {
  Expression variable = new_variable();
  receive(variable);
  return variable;
}

void Compiler::receive(const Expression& variable) {
  add_verbatim("nop; ldtmu0");
  set(variable, named("r4"));
}

Expression Compiler::load(const Expression& address) {
  constexpr int vpm_read_delay = 3;
  const Expression from = as_operand(address);
  set(named("vr_setup"), load_pitch_);
  set(named("vr_setup"), dma_load_);
  set(named("vr_addr"), from);
  set(named("-"), named("vr_wait"));
  set(named("vr_setup"), vpm_read_);
  for (int i = 0; i < vpm_read_delay; ++i) add_verbatim("nop");
  return let(named("vpm"));
}

void Compiler::store(const Expression& value, const Expression& address) {
  const Expression data = as_operand(value), to = as_operand(address);
  set(named("-"), named("vw_wait"));
  set(named("vpm"), data);
  set(named("vw_setup"), store_gap_);
  set(named("vw_setup"), dma_store_);
  set(named("vw_addr"), to);
}

std::string Compiler::finish() {
  set(named("-"), named("vw_wait"));
  allocate_registers(statements_, variables_, allocatable_registers);
  Listing listing;
  emit(statements_, listing);
  listing.finish(job, jobs);
  return listing.text();
}

void Compiler::add_verbatim(const char* instruction) {
  statements_.push_back({.kind = Statement::Kind::verbatim, .mnemonic = instruction});
}

void Compiler::add_label(int label) {
  statements_.push_back({.kind = Statement::Kind::label, .label = label});
}

void Compiler::add_branch(const char* mnemonic, int label) {
  statements_.push_back({.kind = Statement::Kind::branch, .mnemonic = mnemonic, .label = label});
}

}  // namespace aesbench::qpu::simple
